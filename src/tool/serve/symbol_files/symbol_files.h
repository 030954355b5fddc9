/*
 * ELF files that the server makes for the debugger, where the guest has none that it could read as
 * it is. Each call writes a new file at `path`, and returns NULL or why it cannot.
 */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_H

#include "tool/serve/architectures/architecture.h"

struct named_range {
    uint64_t start, end; /* at run time */
    const char *name;
    bool is_data;
};

/* By their starts. */
typedef VECTOR(struct named_range) named_range_vector;

/* An executable with these symbols and no contents. There may be none. */
const char *symbol_files_write_names(const char *path, const struct elf_identity *identity,
                                     uint64_t entry, const named_range_vector *names);

/* A copy of an ELF file that is loaded at `bias`, which has those of the names that lie in it too.
 */
const char *symbol_files_write_named_copy(const char *path, const char *original, uint64_t bias,
                                          const named_range_vector *names);

/* Reads the guest's memory. False if any of it is unmapped. */
struct code_reader {
    bool (*read)(void *data, uint64_t address, void *out, size_t size);
    void *data;
};

/* Whether gdb loses callers there without frame rules, and the next call can make them. */
bool symbol_files_has_frame_rules(const struct elf_identity *identity);

/* A file with nothing but a .debug_frame for the functions, which is worked out from their code. */
const char *symbol_files_write_frame_rules(const char *path, const struct elf_identity *identity,
                                           const named_range_vector *names,
                                           struct code_reader reader);

/*
 * gdb cannot tell apart sections that share their addresses, so it gets each as a file of its own,
 * which comes and goes like a shared library. `overlays` has the numbers of all such sections. The
 * copy has the symbols, DWARF and frame rules of section `wanted` alone, or with 0 of all the rest.
 */
const char *symbol_files_write_overlay(const char *path, const char *original,
                                       const uint32_t *overlays, size_t count, uint32_t wanted);

#endif
