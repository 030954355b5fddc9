/*
 * What one call does to a context's blocks: it removes any number, and then adds at most one. Only
 * an object adds several.
 */
#ifndef JITSYM_BLOCK_CHANGE_H
#define JITSYM_BLOCK_CHANGE_H

#include "block/object.h"

struct index;

struct change {
    const struct block_owner *owner;
    uint64_t low, high;        /* the owner's blocks that overlap this range are removed */
    bool flush;                /* but permanent blocks stay */
    bool replay;               /* the added block is a live one, told to an output that lacks it */
    bool reread;               /* the added block is a live one, whose code was patched */
    const struct index *index; /* the owner's blocks before the change */
    const struct block *moved; /* in a move: the removed block, of which `added` is a copy */
    const struct block *added;
    const unsigned char *bytes; /* the added block's code, readable during the call */
    /* May be NULL. For each of its instructions: a byte of its flags, and its text as a string. */
    const char *texts;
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

/* The addition of all functions of an object, where no block is in their way. */
struct object_change {
    const struct object *object;
    const unsigned char *bytes; /* the code of one function after another; NULL in a replay */
};

/* One function's part of that change. Zero it, then call this until it returns false. */
struct function_change {
    struct change change;
    size_t next; /* the index of the function after it */
};

static inline bool next_function_change(const struct object_change *whole,
                                        struct function_change *part)
{
    if (part->next == whole->object->functions.count)
        return false;
    const struct change *last = &part->change;
    const unsigned char *bytes = last->bytes ? last->bytes + last->added->size : whole->bytes;
    const struct block *block = whole->object->functions.items[part->next++];
    part->change = (struct change){block->owner, .added = block, .bytes = bytes};
    return true;
}

#endif
