/*
 * An injection points samples at made-up addresses. `jitsym report` needs the real ones, so they go
 * into an appendix at the end of the recording, where perf never looks. docs/formats.md has its
 * layout.
 */
#ifndef JITSYM_TOOL_INJECT_ORIGINAL_ADDRESSES_H
#define JITSYM_TOOL_INJECT_ORIGINAL_ADDRESSES_H

#include "tool/common/tool.h"
#include "tool/inject/perf_data.h"

/* An appendix that is being written. All zero is empty. */
struct original_addresses {
    struct buffer symbol_files, entries;
    uint64_t last_sample, last_address;
};

/* Takes FILE or FILE@BIAS, so that a report can give code the names that the injection gave it. */
void note_symbol_file(struct original_addresses *originals, const char *argument);

/* `sample` counts the events that have addresses, and `offset` is the address's place in that one.
 */
void note_original_address(struct original_addresses *originals, uint64_t sample, size_t offset,
                           uint64_t address);

/* Frees it too. */
void write_original_addresses(struct original_addresses *originals, FILE *out);

/*
 * Puts the real addresses back, in memory only, and lists the symbol files. Returns NULL, or why it
 * cannot. A recording without an appendix stays as it is.
 */
const char *restore_original_addresses(const struct perf_data *data, word_vector *symbol_files);

#endif
