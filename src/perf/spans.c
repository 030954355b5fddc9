#include "perf/spans.h"

static uint64_t distance(struct span a, struct span b)
{
    if (a.high < b.low)
        return b.low - a.high;
    return b.high < a.low ? a.low - b.high : 0;
}

static void add_span(struct spans *spans, struct span added)
{
    struct span *nearest = NULL;
    for (struct span *span = spans->items; span < spans->items + spans->count; span++) {
        if (!nearest || distance(*span, added) < distance(*nearest, added))
            nearest = span;
    }
    if (!nearest || (distance(*nearest, added) && spans->count < MOST_SPANS)) {
        spans->items[spans->count++] = added;
        return;
    }
    if (added.low < nearest->low)
        nearest->low = added.low;
    if (added.high > nearest->high)
        nearest->high = added.high;
}

bool jitsym__spans_reused(struct spans *spans, const struct change *change)
{
    if (change_removes_any(change))
        add_span(spans, (struct span){change->low, change->high});
    for (size_t i = 0; change->added && i < spans->count; i++) {
        if (spans->items[i].low < block_end(change->added) &&
            change->added->start < spans->items[i].high)
            return true;
    }
    return false;
}
