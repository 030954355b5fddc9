/* What one call does to a context's blocks: some go, then at most one comes. */
#ifndef JITSYM_BLOCK_CHANGE_H
#define JITSYM_BLOCK_CHANGE_H

#include "block/block.h"

struct index;

struct change {
    const struct block_owner *owner;
    uint64_t low, high;        /* the owner's blocks that overlap this range go */
    bool flush;                /* except the permanent ones */
    bool replay;               /* the added block is a live one, told to an output that lacks it */
    bool reread;               /* it is one that the output has, whose code was patched */
    const struct index *index; /* the owner's blocks before the change */
    const struct block *moved; /* the one that goes, if the added block is its copy */
    const struct block *added;
    const unsigned char *bytes; /* the added block's code, readable during the call */
};

static inline bool change_removes_any(const struct change *change)
{
    return change->low < change->high;
}

static inline bool change_removes(const struct change *change, const struct block *block)
{
    return block->owner == change->owner && block->start < change->high &&
           block_end(block) > change->low && !(change->flush && block->flags & BLOCK_PERMANENT);
}

#endif
