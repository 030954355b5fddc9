/* The memory of a context's live records. Every call needs LOCK_OUTPUTS. */
#ifndef JITSYM_BLOCK_STORE_H
#define JITSYM_BLOCK_STORE_H

#include "block/block.h"
#include "util/arena.h"

/* All zero is empty. */
struct store {
    struct arena arena;
    struct file_names files;
};

/*
 * Room for a record of up to LARGEST_IN_ARENA bytes; larger ones stay loose. NULL without memory.
 * The record must get BLOCK_STORED, and count one use of a file for each place that names it.
 */
static inline struct block *store_allocate(struct store *store, size_t size)
{
    return jitsym__arena_allocate(&store->arena, size);
}

/* A copy at another address, which is stored if the original is. NULL without memory. */
struct block *jitsym__store_copy(struct store *store, const struct block *block, uint64_t start);

/* Frees a record, whether it is stored or loose. */
void jitsym__store_release(struct store *store, struct block *block);

/* Once every record has been released. */
void jitsym__store_free(struct store *store);

#endif
