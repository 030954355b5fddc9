/*
 * An anchor is memory that never runs. gdb disables a breakpoint that has no location, so one whose
 * code does not exist at the moment is given a location on an anchor.
 */
#ifndef JITSYM_BLOCK_ANCHOR_H
#define JITSYM_BLOCK_ANCHOR_H

#include "block/block.h"

enum {
    ANCHOR_SIZE = 16 /* more than the longest trap instruction */
};

/* For every location that needs only an address, and no function or line of its own. */
extern unsigned char jitsym__anchor[ANCHOR_SIZE];

/*
 * Copies a record, and moves the copy's code to an anchor of the same size at the end of its own
 * allocation. It cannot share one, since gdb finds a location's function, line and variables by its
 * address. The caller frees the copy. NULL without memory.
 */
struct block *jitsym__anchor_copy(const struct block *block);

#endif
