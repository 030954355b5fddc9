/* The ELF files that go on the debugger's list. They describe code, and hold none. */
#ifndef JITSYM_ELF_DEBUGGER_FILE_H
#define JITSYM_ELF_DEBUGGER_FILE_H

#include "elf/blocks.h"

/* Each writes to an empty buffer, and returns 0 or -ENOMEM. */

/* The list may be empty. */
int jitsym__write_debugger_file(struct buffer *out, struct block_list list, enum naming naming);

/* A host address that gdb finds as the label `site` of the function `jitsym_pc_0xGUEST_PC`. */
struct site {
    uint64_t guest_pc, address;
};

/*
 * The functions take one byte each, from `memory` on, so that they overlap no block. Allocates
 * nothing but the output.
 */
int jitsym__write_sites_file(struct buffer *out, const struct site *sites, size_t count,
                             uint64_t memory);

#endif
