#include "util/ranges.h"

#include <errno.h>

void jitsym__ranges_add(struct ranges *ranges, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    if (ranges->count && vector_last(ranges).end == start)
        vector_last(ranges).end = end;
    else
        vector_push(ranges, (struct range){start, end});
}

int jitsym__ranges_finish(struct ranges *ranges)
{
    vector_sort(ranges, compare_addresses);
    size_t kept = 0;
    FOR_EACH (range, ranges) {
        if (!kept || range->start > ranges->items[kept - 1].end)
            ranges->items[kept++] = *range;
        else if (range->end > ranges->items[kept - 1].end)
            ranges->items[kept - 1].end = range->end;
    }
    ranges->count = kept;
    return ranges->failed ? -ENOMEM : 0;
}

void jitsym__ranges_add_shifted(struct ranges *ranges, const struct ranges *from,
                                struct range bounds, uint64_t shift)
{
    FOR_EACH (range, from) {
        struct range part = range_within(*range, bounds);
        if (part.start >= part.end)
            continue;
        bool wraps = part.end + shift < part.start + shift;
        jitsym__ranges_add(ranges, part.start + shift, wraps ? UINT64_MAX : part.end + shift);
        if (wraps)
            jitsym__ranges_add(ranges, 0, part.end + shift);
    }
}

const struct range *jitsym__ranges_find(const struct ranges *ranges, uint64_t address)
{
    const struct range *range = vector_last_at_or_below(ranges, address);
    return range && address < range->end ? range : NULL;
}

bool jitsym__ranges_overlap(const struct ranges *ranges, uint64_t address, uint64_t size)
{
    if (!size || !ranges->count)
        return false;
    size_t next = vector_first_above(ranges, &address, compare_addresses);
    return jitsym__ranges_find(ranges, address) ||
           ranges->items[next % ranges->count].start - address < size;
}

bool jitsym__ranges_contain(const struct ranges *outer, const struct ranges *inner)
{
    FOR_EACH (part, inner) {
        const struct range *around = jitsym__ranges_find(outer, part->start);
        if (!around || part->end > around->end)
            return false;
    }
    return true;
}
