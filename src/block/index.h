/* A context's live blocks in address order: sorted leaves under a sorted directory. */
#ifndef JITSYM_BLOCK_INDEX_H
#define JITSYM_BLOCK_INDEX_H

#include "block/change.h"
#include "block/store.h"
#include "util/vector.h"

enum {
    LEAF_SLOTS = 255
};

struct leaf {
    size_t count;
    struct block *blocks[LEAF_SLOTS];
};

struct leaf_link {
    struct leaf *leaf;
    uint64_t end;    /* of its last block, so that a search need not visit it */
    uint64_t serial; /* the index's serial when the leaf last changed */
};

/* All zero is an empty index. It owns its blocks, which never overlap. */
struct index {
    VECTOR(struct leaf_link) leaves; /* none is empty */
    struct leaf *spare;
    /*
     * The serial rises with each change. The server compares it, to know which parts of its copy of
     * the index are out of date.
     */
    uint64_t serial, serial_of_last_removal;
    struct store store;
};

struct index_cursor {
    size_t leaf, slot;
};

/* Whether all its blocks end at or below the address, as for a new block in most caches. */
static inline bool index_is_below(const struct index *index, uint64_t address)
{
    return !index->leaves.count || vector_last(&index->leaves).end <= address;
}

/* The position of the first block that ends after the address. */
struct index_cursor jitsym__index_seek(const struct index *index, uint64_t address);

/* The block at the cursor, which advances; NULL at the end. */
const struct block *jitsym__index_next(const struct index *index, struct index_cursor *cursor);

/* Narrows change->low and high to the blocks that it removes, and returns how many they are. */
size_t jitsym__index_select(const struct index *index, struct change *change);

static inline bool index_has_room(const struct index *index)
{
    return index->spare && index->leaves.count < index->leaves.capacity;
}

/* Makes sure that the next jitsym__index_apply() can add a block. */
int jitsym__index_reserve(struct index *index);

/* Frees the blocks that the change removes and takes the one that it adds. */
void jitsym__index_apply(struct index *index, const struct change *change);

void jitsym__index_free(struct index *index);

#endif
