#include "core/ranges.h"

#include "core/sorted.h"

#include <errno.h>

static struct range *items_of(const struct ranges *ranges)
{
    return (struct range *)ranges->items.data;
}

static size_t count_of(const struct ranges *ranges)
{
    return BUFFER_COUNT(&ranges->items, struct range);
}

void jitsym__ranges_add(struct ranges *ranges, uint64_t start, uint64_t end)
{
    size_t count = count_of(ranges);
    if (start >= end)
        return;
    if (count && items_of(ranges)[count - 1].end == start)
        items_of(ranges)[count - 1].end = end;
    else
        put_bytes(&ranges->items, &(struct range){start, end}, sizeof(struct range));
}

int jitsym__ranges_finish(struct ranges *ranges)
{
    sort_items(&ranges->items, sizeof(struct range), compare_addresses);
    struct range *items = items_of(ranges);
    size_t kept = 0;
    for (size_t i = 0; i < count_of(ranges); i++) {
        if (!kept || items[i].start > items[kept - 1].end)
            items[kept++] = items[i];
        else if (items[i].end > items[kept - 1].end)
            items[kept - 1].end = items[i].end;
    }
    ranges->items.size = kept * sizeof *items;
    return ranges->items.failed ? -ENOMEM : 0;
}

void jitsym__ranges_clip(struct ranges *ranges, struct range bounds)
{
    struct range *items = items_of(ranges);
    size_t kept = 0;
    for (size_t i = 0; i < count_of(ranges); i++) {
        struct range part = {items[i].start > bounds.start ? items[i].start : bounds.start,
                             items[i].end < bounds.end ? items[i].end : bounds.end};
        if (part.start < part.end)
            items[kept++] = part;
    }
    ranges->items.size = kept * sizeof *items;
}

const struct range *jitsym__ranges_find(const struct ranges *ranges, uint64_t address)
{
    const struct range *range = last_at_or_below(&ranges->items, sizeof *range, address);
    return range && address < range->end ? range : NULL;
}

bool jitsym__ranges_overlap(const struct ranges *ranges, uint64_t address, uint64_t size)
{
    if (!size || !count_of(ranges))
        return false;
    size_t next = first_above(items_of(ranges), count_of(ranges), sizeof(struct range), &address,
                              compare_addresses);
    return jitsym__ranges_find(ranges, address) ||
           items_of(ranges)[next % count_of(ranges)].start - address < size;
}

bool jitsym__ranges_contain(const struct ranges *outer, const struct ranges *inner, uint64_t shift)
{
    for (size_t i = 0; i < count_of(inner); i++) {
        struct range part = items_of(inner)[i];
        const struct range *around = jitsym__ranges_find(outer, part.start + shift);
        if (!around || part.end - part.start > around->end - (part.start + shift))
            return false;
    }
    return true;
}
