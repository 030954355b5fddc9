/*
 * Names the generated code in a recording: writes ELF files, maps them at an unused address, and
 * points every sampled address there. docs/perf.md has the reasons and the price.
 */
#ifndef JITSYM_TOOL_INJECT_INJECTION_H
#define JITSYM_TOOL_INJECT_INJECTION_H

#include "tool/common/tool.h"

struct injection {
    const char *input, *output; /* may be the same file */
    const char *dump_folder;    /* may be NULL */
    word_vector symbol_files;   /* each FILE or FILE@BIAS */
    bool by_block, by_module;
    bool has_gdb_objects; /* it was recorded with --gdb-objects */
    bool skips_cache;     /* perf's, of files by their build ids */
};

/* Reads the symbol files, or exits. A recording need not exist yet. */
void prepare_injection(const struct injection *injection);

/* After that. Returns the exit status, or exits where it writes nothing. */
int inject(const struct injection *injection);

#endif
