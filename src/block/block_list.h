/* Several blocks, as the ELF writers take them. */
#ifndef JITSYM_BLOCK_BLOCK_LIST_H
#define JITSYM_BLOCK_BLOCK_LIST_H

#include "block/block.h"
#include "util/ranges.h"

/*
 * The blocks are in address order. Between two that are near each other, there is none that another
 * file describes.
 */
struct block_list {
    const struct block *const *blocks;
    size_t count;
};

enum {
    SMALLEST_PAGE = 4096
};

/*
 * Whether the gap between the range and the block is less than a whole page, so that no other
 * mapping's code can lie in it.
 */
static inline bool is_near(struct range range, const struct block *block)
{
    return block->start / SMALLEST_PAGE <= (range.end - 1) / SMALLEST_PAGE + 1 &&
           range.start / SMALLEST_PAGE <= (block_end(block) - 1) / SMALLEST_PAGE + 1;
}

static inline bool blocks_are_near(const struct block *a, const struct block *b)
{
    return is_near((struct range){a->start, block_end(a)}, b);
}

static inline uint64_t list_start(struct block_list list)
{
    return list.blocks[0]->start;
}

static inline uint64_t list_end(struct block_list list)
{
    return block_end(list.blocks[list.count - 1]);
}

static inline bool may_share_unit(const struct block *lower, const struct block *upper)
{
    return !((lower->flags | upper->flags) & BLOCK_STANDS_ALONE ||
             upper->flags & BLOCK_STARTS_UNIT);
}

/* Takes up to `most` blocks that can make one unit off the front of the list. */
static inline struct block_list take_run(struct block_list *list, size_t most)
{
    struct block_list run = {list->blocks, 1};
    while (run.count < list->count && run.count < most &&
           blocks_are_near(run.blocks[run.count - 1], run.blocks[run.count]) &&
           may_share_unit(run.blocks[run.count - 1], run.blocks[run.count]))
        run.count++;
    list->blocks += run.count;
    list->count -= run.count;
    return run;
}

typedef VECTOR(const struct block *) block_vector;

static inline struct block_list list_of(const block_vector *blocks)
{
    return (struct block_list){blocks->items, blocks->count};
}

#endif
