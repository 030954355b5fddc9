#include "guest/space.h"

#include <errno.h>

/* Some neighbouring segments. */
struct slice {
    size_t first, end;
};

static struct range hull_of(const struct mapping *mapping)
{
    return (struct range){mapping->code.items->start, vector_last(&mapping->code).end};
}

static int ends_after(const void *segment, const void *address)
{
    return ((const struct segment *)segment)->end > *(const uint64_t *)address;
}

static struct slice segments_in(const segment_vector *segments, struct range range)
{
    const uint64_t last = range.end - 1;
    return (struct slice){vector_first_above(segments, &range.start, ends_after),
                          vector_first_above(segments, &last, compare_addresses)};
}

static int replace(segment_vector *segments, struct slice slice, segment_vector *with)
{
    bool is_done = !with->failed && vector_splice(segments, slice.first, slice.end - slice.first,
                                                  with->items, with->count);
    vector_free(with);
    return is_done ? 0 : -ENOMEM;
}

/* Copies what the slice has inside the gap, and drops the segments that end there from it. */
static void keep_in_gap(segment_vector *out, const segment_vector *segments, struct slice *rest,
                        struct range gap)
{
    for (; rest->first < rest->end && segments->items[rest->first].start < gap.end; rest->first++) {
        const struct segment *segment = &segments->items[rest->first];
        struct range part = range_within((struct range){segment->start, segment->end}, gap);
        if (part.start < part.end)
            vector_push(out, (struct segment){part.start, part.end, segment->mapping});
        if (segment->end > gap.end)
            break;
    }
}

/* Lays the mapping's code inside the window over the segments. */
static int overlay(segment_vector *segments, struct mapping *mapping, struct range window)
{
    window = range_within(window, hull_of(mapping));
    if (window.start >= window.end)
        return 0;
    const struct slice touched = segments_in(segments, window);
    struct slice rest = touched;
    segment_vector result = {0};
    uint64_t covered = 0;
    FOR_EACH (code, &mapping->code) {
        struct range part = range_within(*code, window);
        if (part.start >= part.end)
            continue;
        keep_in_gap(&result, segments, &rest, (struct range){covered, part.start});
        mapping->hides_others |=
            rest.first < rest.end && segments->items[rest.first].start < part.end;
        vector_push(&result, (struct segment){part.start, part.end, mapping});
        covered = part.end;
    }
    keep_in_gap(&result, segments, &rest, (struct range){covered, UINT64_MAX});
    return replace(segments, touched, &result);
}

int jitsym__space_add(struct space *space, struct mapping *mapping)
{
    if (!vector_reserve(&space->mappings, 1) ||
        overlay(&space->visible, mapping, hull_of(mapping)) != 0)
        return -ENOMEM;
    vector_push(&space->mappings, mapping);
    return 0;
}

/* Works out anew what shows in the window. */
static int uncover(struct space *space, struct range window)
{
    struct slice touched = segments_in(&space->visible, window);
    if (touched.first < touched.end) {
        uint64_t start = space->visible.items[touched.first].start;
        uint64_t end = space->visible.items[touched.end - 1].end;
        window = (struct range){start < window.start ? start : window.start,
                                end > window.end ? end : window.end};
    }
    segment_vector result = {0};
    FOR_EACH (mapping, &space->mappings)
        result.failed |= overlay(&result, *mapping, window) != 0;
    return replace(&space->visible, touched, &result);
}

int jitsym__space_remove(struct space *space, size_t index)
{
    const struct mapping *mapping = space->mappings.items[index];
    vector_remove(&space->mappings, index);
    struct slice touched = segments_in(&space->visible, hull_of(mapping));
    size_t kept = touched.first;
    for (size_t i = touched.first; i < touched.end; i++) {
        if (space->visible.items[i].mapping != mapping)
            space->visible.items[kept++] = space->visible.items[i];
    }
    /* With nothing showing, it has hidden nothing that newer mappings do not hide too. */
    bool was_visible = kept < touched.end;
    vector_splice(&space->visible, kept, touched.end - kept, NULL, 0);
    return was_visible && mapping->hides_others ? uncover(space, hull_of(mapping)) : 0;
}
