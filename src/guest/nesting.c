#include "guest/nesting.h"

static int compare_ranges(const void *left, const void *right)
{
    const struct nested_range *a = left;
    const struct nested_range *b = right;
    return a->start != b->start ? compare_u64(a->start, b->start) : compare_u64(a->owner, b->owner);
}

static const struct nested_range *innermost(const struct nested_range *range, uint64_t address)
{
    while (range && range->end <= address)
        range = range->enclosing ? range - range->enclosing : NULL;
    return range;
}

void jitsym__nesting_finish(struct nesting *nesting)
{
    vector_sort(nesting, compare_ranges);
    struct nested_range *ranges = nesting->items;
    for (size_t i = 1; i < nesting->count; i++) {
        const struct nested_range *around = innermost(&ranges[i - 1], ranges[i].start);
        ranges[i].enclosing = around ? &ranges[i] - around : 0;
    }
}

const struct nested_range *jitsym__nesting_find(const struct nesting *nesting, uint64_t address)
{
    return innermost(vector_last_at_or_below(nesting, address), address);
}

const struct nested_range *jitsym__nesting_find_span(const struct nesting *nesting,
                                                     uint64_t address, uint64_t *end)
{
    size_t next = vector_first_above(nesting, &address, compare_addresses);
    const struct nested_range *range = next ? innermost(&nesting->items[next - 1], address) : NULL;
    *end = next < nesting->count ? nesting->items[next].start : UINT64_MAX;
    if (range && range->end < *end)
        *end = range->end;
    return range;
}
