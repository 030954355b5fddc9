/*
 * Has a debugger without the helper take its breakpoints out of a block for a moment, and then read
 * the code anew as it puts them back.
 *
 * It does that only for code that has gone, and it disables a breakpoint that has no other place.
 * So it is shown the block's entry with the block and its neighbours moved to memory that never
 * runs. Every call needs LOCK_OUTPUTS. None uses the heap, so a signal handler may make them.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_LIFTING_H
#define JITSYM_GDB_BREAKPOINTS_LIFTING_H

#include "gdb/list/entry.h"

struct lifting {
    struct entry *entry;
    const struct block *block;
    unsigned char *memory; /* where the code seems to be, then the copy of the entry's file */
    size_t size;
    const unsigned char *moved_block;
};

/* For an entry that the debugger has read. Returns 0 or -ENOMEM. */
int jitsym__lifting_begin(struct lifting *lifting, struct entry *entry, const struct block *block);

/* Whether a breakpoint belongs at that offset of the block. */
bool jitsym__lifting_has_breakpoint(const struct lifting *lifting, uint32_t offset);

/* With `hides_block`, the block is left without names and lines, and so without breakpoints. */
void jitsym__lifting_end(struct lifting *lifting, bool hides_block);

#endif
