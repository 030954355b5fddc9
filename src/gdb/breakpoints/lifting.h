/*
 * Makes a debugger without the helper take its traps out of a block for a moment, so that the block
 * can be patched. The debugger reads the code anew as it puts them back. It takes traps only out of
 * code that has gone, and it disables a breakpoint that has no other location. So it is shown a
 * copy of the block's entry, in which the block and its neighbours have moved to an anchor. Every
 * call needs LOCK_OUTPUTS. None uses the heap, so a signal handler may make them.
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

/* Has the traps taken out. The debugger must have read the entry. Returns 0 or -ENOMEM. */
int jitsym__lifting_begin(struct lifting *lifting, struct entry *entry, const struct block *block);

/* Whether a breakpoint belongs at that offset of the block. */
bool jitsym__lifting_has_breakpoint(const struct lifting *lifting, uint32_t offset);

/*
 * Has the traps put back. With `hides_block`, the block loses its names and lines, so that it gets
 * no trap again.
 */
void jitsym__lifting_end(struct lifting *lifting, bool hides_block);

#endif
