/* Searching sorted arrays. */
#ifndef JITSYM_UTIL_SORTED_H
#define JITSYM_UTIL_SORTED_H

#include "util/buffer.h"

typedef int comparison(const void *item, const void *key);

/* The index of the first item that compares above the key; the count if none does. */
static inline size_t first_above(const void *items, size_t count, size_t item_size, const void *key,
                                 comparison *compare)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare((const char *)items + middle * item_size, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The item before that one, or NULL. */
static inline void *last_not_above(const void *items, size_t count, size_t item_size,
                                   const void *key, comparison *compare)
{
    size_t above = first_above(items, count, item_size, key, compare);
    return above ? (char *)items + (above - 1) * item_size : NULL;
}

static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* For items that begin with a uint64_t address. */
static inline int compare_addresses(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

#endif
