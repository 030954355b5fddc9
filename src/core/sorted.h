/* Arrays of structs that begin with a uint64_t address and are sorted by it. */
#ifndef JITSYM_CORE_SORTED_H
#define JITSYM_CORE_SORTED_H

#include "core/buffer.h"

#include <stdlib.h>

/* The last item at or below the address, or NULL. */
static inline void *last_at_or_below(const struct buffer *items, size_t item_size, uint64_t address)
{
    size_t low = 0;
    size_t high = items->size / item_size;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint64_t *)(items->data + middle * item_size) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? items->data + (low - 1) * item_size : NULL;
}

static inline void sort_items(struct buffer *items, size_t item_size,
                              int (*compare)(const void *, const void *))
{
    if (items->size)
        qsort(items->data, items->size / item_size, item_size, compare);
}

static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline int compare_addresses(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

#endif
