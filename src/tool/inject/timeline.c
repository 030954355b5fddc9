#include "tool/inject/timeline.h"

#include "tool/common/tool.h"

void timeline_add(struct timeline *timeline, uint64_t time, uint64_t start, uint64_t size,
                  uint32_t value)
{
    struct span span = {time, start, start + size, value, timeline->spans.count};
    if (span.start < span.end)
        append(&timeline->spans, span);
}

static int by_time(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    return a->time != b->time ? compare_u64(a->time, b->time) : compare_u64(a->order, b->order);
}

/* Dumps are mostly in order already, by time and often by address. */
static void sort_unless_sorted(struct vector *vector, size_t size, comparison *compare)
{
    const char *items = vector->items;
    for (size_t i = 1; i < vector->count; i++) {
        if (compare(items + (i - 1) * size, items + i * size) > 0) {
            qsort(vector->items, vector->count, size, compare);
            return;
        }
    }
}

static void list_points(struct timeline *timeline)
{
    const struct span *spans = timeline->spans.items;
    for (size_t i = 0; i < timeline->spans.count; i++) {
        append(&timeline->points, spans[i].start);
        append(&timeline->points, spans[i].end);
    }
    sort_unless_sorted(&timeline->points.any, sizeof(uint64_t), compare_addresses);
    uint64_t *points = timeline->points.items;
    size_t kept = 1;
    for (size_t i = 1; i < timeline->points.count; i++) {
        if (points[i] != points[kept - 1])
            points[kept++] = points[i];
    }
    timeline->points.count = kept;
}

static size_t leaf_count(const struct timeline *timeline)
{
    return timeline->points.count;
}

/* For an address that is not below the first point. Tries the places after `hint` first. */
static size_t leaf_of(const struct timeline *timeline, uint64_t address, size_t hint)
{
    const uint64_t *points = timeline->points.items;
    for (size_t leaf = hint; leaf < hint + 2 && leaf < leaf_count(timeline); leaf++) {
        if (points[leaf] == address)
            return leaf;
    }
    return vector_last_at_or_below(&timeline->points, address) - points;
}

static void place(struct timeline *timeline, size_t node, uint32_t span)
{
    if (timeline->node_spans)
        timeline->node_spans[timeline->node_starts[node + 1]++] = span;
    else
        timeline->node_starts[node + 2]++;
}

/* Counts each node's spans the first time, and stores them the second. */
static void place_spans(struct timeline *timeline)
{
    const struct span *spans = timeline->spans.items;
    size_t leaves = leaf_count(timeline);
    size_t end = 0;
    for (size_t i = 0; i < timeline->spans.count; i++) {
        size_t first = leaf_of(timeline, spans[i].start, end);
        end = leaf_of(timeline, spans[i].end, first + 1);
        for (size_t low = first + leaves, high = end + leaves; low < high; low /= 2, high /= 2) {
            if (low & 1)
                place(timeline, low++, i);
            if (high & 1)
                place(timeline, --high, i);
        }
    }
}

void timeline_index(struct timeline *timeline)
{
    if (!timeline->spans.count)
        return;
    sort_unless_sorted(&timeline->spans.any, sizeof(struct span), by_time);
    list_points(timeline);

    size_t nodes = 2 * leaf_count(timeline);
    timeline->node_starts = allocate(nodes + 2, sizeof(uint32_t));
    place_spans(timeline);
    for (size_t node = 1; node < nodes + 2; node++)
        require_memory(!__builtin_add_overflow(timeline->node_starts[node],
                                               timeline->node_starts[node - 1],
                                               &timeline->node_starts[node]));
    timeline->node_spans = allocate(timeline->node_starts[nodes + 1], sizeof(uint32_t));
    place_spans(timeline);
}

struct moment {
    const struct span *spans;
    uint64_t time;
};

static int span_begins_after(const void *number, const void *key)
{
    const struct moment *moment = key;
    return moment->spans[*(const uint32_t *)number].time > moment->time;
}

const struct span *timeline_find(const struct timeline *timeline, uint64_t address, uint64_t time)
{
    const uint64_t *points = timeline->points.items;
    size_t leaves = leaf_count(timeline);
    if (!leaves || address < points[0] || address >= points[leaves - 1])
        return NULL;

    const struct moment moment = {timeline->spans.items, time};
    const struct span *latest = NULL;
    for (size_t node = leaf_of(timeline, address, 0) + leaves; node; node /= 2) {
        const uint32_t *numbers = timeline->node_spans + timeline->node_starts[node];
        size_t count = timeline->node_starts[node + 1] - timeline->node_starts[node];
        size_t begun = first_above(numbers, count, sizeof *numbers, &moment, span_begins_after);
        if (begun && (!latest || &moment.spans[numbers[begun - 1]] > latest))
            latest = &moment.spans[numbers[begun - 1]];
    }
    return latest;
}

void timeline_free(struct timeline *timeline)
{
    vector_free(&timeline->spans);
    vector_free(&timeline->points);
    free(timeline->node_starts);
    free(timeline->node_spans);
}
