/*
 * Names the generated code in a recording: writes one ELF file, maps it at an unused address, and
 * points every sampled address there. docs/perf.md has the reasons and the price.
 */
#ifndef JITSYM_TOOL_INJECT_INJECTION_H
#define JITSYM_TOOL_INJECT_INJECTION_H

#include <stdbool.h>

struct injection {
    const char *input, *output; /* may be the same file */
    const char *dump_folder;    /* may be NULL */
    bool by_block;
};

/* Returns the exit status, or exits where it writes nothing. */
int inject(const struct injection *injection);

#endif
