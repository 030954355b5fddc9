#include "block/index.h"

#include <errno.h>
#include <stdlib.h>

static int block_ends_after(const void *slot, const void *address)
{
    return block_end(*(struct block *const *)slot) > *(const uint64_t *)address;
}

static int leaf_ends_after(const void *slot, const void *address)
{
    return ((const struct leaf_link *)slot)->end > *(const uint64_t *)address;
}

static struct leaf_link link_to(const struct index *index, struct leaf *leaf)
{
    return (struct leaf_link){leaf, block_end(leaf->blocks[leaf->count - 1]), index->serial};
}

struct index_cursor jitsym__index_seek(const struct index *index, uint64_t address)
{
    struct leaf_link *leaves = index->leaves.items;
    size_t count = index->leaves.count;
    if (index_is_below(index, address))
        return (struct index_cursor){count, 0};

    size_t number = first_above(leaves, count, sizeof *leaves, &address, leaf_ends_after);
    const struct leaf *leaf = leaves[number].leaf;
    if (block_ends_after(leaf->blocks, &address))
        return (struct index_cursor){number, 0};
    return (struct index_cursor){
        number, first_pointer_above(leaf->blocks, leaf->count, &address, block_ends_after)};
}

const struct block *jitsym__index_next(const struct index *index, struct index_cursor *cursor)
{
    if (cursor->leaf == index->leaves.count)
        return NULL;
    const struct leaf *leaf = index->leaves.items[cursor->leaf].leaf;
    const struct block *block = leaf->blocks[cursor->slot++];
    if (cursor->slot == leaf->count)
        *cursor = (struct index_cursor){cursor->leaf + 1, 0};
    return block;
}

size_t jitsym__index_select(const struct index *index, struct change *change)
{
    struct index_cursor cursor = jitsym__index_seek(index, change->low);
    const struct block *block;
    uint64_t low = 0;
    uint64_t high = 0;
    size_t count = 0;
    while ((block = jitsym__index_next(index, &cursor)) && block->start < change->high) {
        if (!change_removes(change, block))
            continue;
        if (count++ == 0)
            low = block->start;
        high = block_end(block);
    }
    change->low = low;
    change->high = high;
    return count;
}

int jitsym__index_reserve(struct index *index)
{
    if (!index->spare)
        index->spare = malloc(sizeof *index->spare);
    return index->spare && vector_reserve(&index->leaves, 1) ? 0 : -ENOMEM;
}

static void remove_from_leaf(struct index *index, struct leaf *leaf, size_t slot,
                             const struct change *change)
{
    size_t kept = slot;
    for (; slot < leaf->count && leaf->blocks[slot]->start < change->high; slot++) {
        if (change_removes(change, leaf->blocks[slot]))
            jitsym__store_release(&index->store, leaf->blocks[slot]);
        else
            leaf->blocks[kept++] = leaf->blocks[slot];
    }
    memmove(leaf->blocks + kept, leaf->blocks + slot, (leaf->count - slot) * sizeof(void *));
    leaf->count -= slot - kept;
}

/* Keeping one spares an allocation in each round of a cache that is flushed often. */
static void retire_leaf(struct index *index, struct leaf *leaf)
{
    free(index->spare);
    index->spare = leaf;
}

static void remove_blocks(struct index *index, const struct change *change)
{
    struct leaf_link *leaves = index->leaves.items;
    size_t count = index->leaves.count;
    struct index_cursor at = jitsym__index_seek(index, change->low);
    size_t kept = at.leaf;
    for (; at.leaf < count && leaves[at.leaf].leaf->blocks[0]->start < change->high; at.leaf++) {
        struct leaf *leaf = leaves[at.leaf].leaf;
        remove_from_leaf(index, leaf, at.slot, change);
        at.slot = 0;

        /* Joining thin neighbours keeps memory in step with the number of live blocks. */
        struct leaf *before = kept ? leaves[kept - 1].leaf : NULL;
        if (before && before->count + leaf->count <= LEAF_SLOTS / 2) {
            memcpy(before->blocks + before->count, leaf->blocks, leaf->count * sizeof(void *));
            before->count += leaf->count;
            leaves[kept - 1] = link_to(index, before);
            leaf->count = 0;
        }
        if (leaf->count)
            leaves[kept++] = link_to(index, leaf);
        else
            retire_leaf(index, leaf);
    }
    vector_splice(&index->leaves, kept, at.leaf - kept, NULL, 0);
}

static struct leaf *insert_spare_leaf(struct index *index, size_t position)
{
    struct leaf *leaf = index->spare;
    index->spare = NULL;
    leaf->count = 0;
    const struct leaf_link link = {.leaf = leaf};
    vector_splice(&index->leaves, position, 0, &link, 1);
    return leaf;
}

/* Returns where that place is afterwards. */
static struct index_cursor split_leaf(struct index *index, struct index_cursor at)
{
    struct leaf *lower = index->leaves.items[at.leaf].leaf;
    struct leaf *upper = insert_spare_leaf(index, at.leaf + 1);
    lower->count = LEAF_SLOTS / 2;
    upper->count = LEAF_SLOTS - lower->count;
    memcpy(upper->blocks, lower->blocks + lower->count, upper->count * sizeof(void *));
    index->leaves.items[at.leaf] = link_to(index, lower);
    index->leaves.items[at.leaf + 1] = link_to(index, upper);
    return at.slot > lower->count ? (struct index_cursor){at.leaf + 1, at.slot - lower->count} : at;
}

static void insert_block(struct index *index, struct block *block)
{
    struct leaf_link *leaves = index->leaves.items;
    struct index_cursor at = jitsym__index_seek(index, block->start);
    if (at.slot == 0 && at.leaf > 0 && leaves[at.leaf - 1].leaf->count < LEAF_SLOTS) {
        at.slot = leaves[--at.leaf].leaf->count;
    } else if (at.leaf == index->leaves.count) {
        insert_spare_leaf(index, at.leaf);
    } else if (leaves[at.leaf].leaf->count == LEAF_SLOTS) {
        at = split_leaf(index, at);
    }
    struct leaf *leaf = leaves[at.leaf].leaf;
    if (at.slot < leaf->count)
        memmove(leaf->blocks + at.slot + 1, leaf->blocks + at.slot,
                (leaf->count - at.slot) * sizeof(void *));
    leaf->blocks[at.slot] = block;
    if (at.slot == leaf->count++)
        leaves[at.leaf].end = block_end(block);
    leaves[at.leaf].serial = index->serial;
}

void jitsym__index_apply(struct index *index, const struct change *change)
{
    index->serial++;
    if (change_removes_any(change)) {
        index->serial_of_last_removal = index->serial;
        remove_blocks(index, change);
    }
    if (change->added)
        insert_block(index, (struct block *)change->added);
}

void jitsym__index_free(struct index *index)
{
    for (size_t i = 0; i < index->leaves.count; i++) {
        struct leaf *leaf = index->leaves.items[i].leaf;
        for (size_t slot = 0; slot < leaf->count; slot++)
            jitsym__store_release(&index->store, leaf->blocks[slot]);
        free(leaf);
    }
    free(index->spare);
    vector_free(&index->leaves);
    jitsym__store_free(&index->store);
    index->spare = NULL;
    index->serial_of_last_removal = ++index->serial;
}
