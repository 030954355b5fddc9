/* Searching sorted arrays. */
#ifndef JITSYM_UTIL_SORTED_H
#define JITSYM_UTIL_SORTED_H

#include "util/buffer.h"

typedef int comparison(const void *item, const void *key);

/* The index of the first item that compares above the key; the count if none does. */
static inline size_t first_above(const void *items, size_t count, size_t item_size, const void *key,
                                 comparison *compare)
{
    if (!count)
        return 0;
    /* The first probe leaves a power of two of them, so that each later step is a mere shift. */
    size_t width = (size_t)1 << (63 - __builtin_clzll(count));
    const char *low = (const char *)items + (count - width) * item_size;
    low = compare(low, key) <= 0 ? low : items;
    /* Without a branch on the outcome, which no processor could predict. */
    for (size_t step = width / 2 * item_size; step >= item_size; step /= 2)
        low = compare(low + step, key) <= 0 ? low + step : low;
    return (low - (const char *)items) / item_size + (compare(low, key) <= 0);
}

/* The item before that one, or NULL. */
static inline void *last_not_above(const void *items, size_t count, size_t item_size,
                                   const void *key, comparison *compare)
{
    size_t above = first_above(items, count, item_size, key, compare);
    return above ? (char *)items + (above - 1) * item_size : NULL;
}

/*
 * Like first_above(), among pointers to things that lie far apart. Each comparison then waits for
 * memory, so this fetches both things that might be next.
 */
static inline size_t first_pointer_above(const void *pointers, size_t count, const void *key,
                                         comparison *compare)
{
    if (!count)
        return 0;
    void *const *low = pointers;
    for (size_t half; (half = count / 2); count -= half) {
        __builtin_prefetch(low[(count - half) / 2]);
        __builtin_prefetch(low[half + (count - half) / 2]);
        low = compare(low + half, key) <= 0 ? low + half : low;
    }
    return low - (void *const *)pointers + (compare(low, key) <= 0);
}

static inline int compare_u64(uint64_t a, uint64_t b)
{
    return a > b ? 1 : -(a < b);
}

/* For items that begin with a uint64_t address. */
static inline int compare_addresses(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

#endif
