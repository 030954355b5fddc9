#include "guest/space.h"

#include <errno.h>

/* This way round, a search by rank finds a mapping's own segments among those that lie over it. */
static uint64_t segment_rank(const struct mapping *mapping)
{
    return ~mapping->order;
}

static void add_segment(struct space *space, struct range range, struct mapping *mapping)
{
    if (range.start < range.end)
        jitsym__range_tree_add(&space->visible, (struct range_node){range.start, range.end, mapping,
                                                                    .rank = segment_rank(mapping)});
}

static struct range_node take_segment(struct space *space, const struct range_node *segment)
{
    const struct range_node taken = *segment;
    jitsym__range_tree_remove(&space->visible, taken.start, taken.rank);
    return taken;
}

static const struct range_node *first_node(const struct range_tree *tree, struct range range,
                                           uint64_t least_rank)
{
    return jitsym__range_tree_search(tree, (struct range_query){range, .least_rank = least_rank},
                                     NULL, NULL);
}

static void add_covered(struct space *space, struct range range, struct mapping *mapping)
{
    jitsym__range_tree_add(&space->covered,
                           (struct range_node){range.start, range.end, mapping, mapping->order,
                                               .is_marked = mapping->awaits_rivals});
}

/* Leaves no segment in the range. */
static void hide_segments(struct space *space, struct range range)
{
    for (const struct range_node *found; (found = first_node(&space->visible, range, 0));) {
        const struct range_node segment = take_segment(space, found);
        struct mapping *older = segment.value;
        add_segment(space, (struct range){segment.start, range.start}, older);
        add_segment(space, (struct range){range.end, segment.end}, older);
        const struct range *whole = jitsym__ranges_find(&older->code, segment.start);
        if (!jitsym__range_tree_has(&space->covered, whole->start, older->order))
            add_covered(space, *whole, older);
    }
}

static bool count_segment(const struct range_node *segment, void *count)
{
    (void)segment;
    ++*(size_t *)count;
    return false;
}

int jitsym__space_add(struct space *space, struct mapping *mapping)
{
    size_t hidden_count = 0;
    FOR_EACH (range, &mapping->code)
        jitsym__range_tree_search(&space->visible, (struct range_query){.range = *range},
                                  count_segment, &hidden_count);
    /* Each range becomes a segment, and may split one in two. */
    size_t range_count = mapping->code.count;
    size_t most_splits = hidden_count < range_count ? hidden_count : range_count;
    if (!vector_reserve(&space->mappings, 1) ||
        !jitsym__range_tree_reserve(&space->visible, range_count + most_splits) ||
        !jitsym__range_tree_reserve(&space->covered, hidden_count))
        return -ENOMEM;

    mapping->hides_others = hidden_count;
    mapping->index = space->mappings.count;
    vector_push(&space->mappings, mapping);
    FOR_EACH (range, &mapping->code) {
        if (mapping->hides_others)
            hide_segments(space, *range);
        add_segment(space, *range, mapping);
    }
    return 0;
}

void jitsym__space_take_out(struct space *space, const struct mapping *mapping)
{
    struct mapping *last = vector_last(&space->mappings);
    last->index = mapping->index;
    space->mappings.items[last->index] = last;
    space->mappings.count--;
    space->rival_count -= mapping->has_rivals;
    FOR_EACH (range, &mapping->code)
        jitsym__range_tree_remove(&space->covered, range->start, mapping->order);
    vector_trim(&space->mappings);
    vector_trim(&space->covered);
}

/* Joins the segment to its mapping's neighbouring ones, or they would get ever more. */
static void restore_segment(struct space *space, struct range range, struct mapping *mapping)
{
    const struct range_node *before = range_tree_find(&space->visible, range.start - 1);
    if (before && before->value == mapping)
        range.start = take_segment(space, before).start;
    const struct range_node *after = range_tree_find(&space->visible, range.end);
    if (after && after->value == mapping)
        range.end = take_segment(space, after).end;
    add_segment(space, range, mapping);
}

/* Gives each address of the gap to the newest mapping that is covered there. */
static int fill_gap(struct space *space, struct range gap)
{
    while (gap.start < gap.end) {
        const struct range_node *newest = jitsym__range_tree_highest(&space->covered, gap.start);
        struct range part = {gap.start, newest && newest->end < gap.end ? newest->end : gap.end};
        const struct range_node *newer =
            first_node(&space->covered, part, newest ? newest->rank + 1 : 0);
        gap.start = part.end = newer ? newer->start : part.end;
        if (!newest)
            continue;
        if (!jitsym__range_tree_reserve(&space->visible, 1))
            return -ENOMEM;
        restore_segment(space, part, newest->value);
    }
    return 0;
}

int jitsym__space_uncover(struct space *space, const struct mapping *mapping)
{
    int error = 0;
    FOR_EACH (range, &mapping->code) {
        const struct range_node *found;
        for (struct range rest = *range;
             rest.start < rest.end &&
             (found = first_node(&space->visible, rest, segment_rank(mapping)));) {
            /* An older mapping shows here only after a lack of memory has left a hole. */
            rest.start = found->end;
            if (found->value != mapping)
                continue;
            const struct range_node segment = take_segment(space, found);
            if (fill_gap(space, (struct range){segment.start, segment.end}) != 0)
                error = -ENOMEM;
        }
    }
    vector_trim(&space->visible);
    return error;
}

struct gathering {
    struct mapping *chain;
    size_t visits_left; /* until it is cheaper to take every mapping of the space */
};

static void gather_mapping(struct gathering *gathering, struct mapping *mapping)
{
    if (mapping->is_gathered)
        return;
    mapping->is_gathered = true;
    mapping->next_gathered = gathering->chain;
    gathering->chain = mapping;
}

static bool gather_node(const struct range_node *node, void *data)
{
    struct gathering *gathering = data;
    gather_mapping(gathering, node->value);
    return !--gathering->visits_left;
}

static void gather_from(struct gathering *gathering, const struct range_tree *tree,
                        const struct ranges *ranges, bool only_marked)
{
    for (size_t i = 0; gathering->visits_left && i < ranges->count; i++)
        jitsym__range_tree_search(
            tree, (struct range_query){ranges->items[i], .only_marked = only_marked}, gather_node,
            gathering);
}

static struct mapping *end_gathering(struct gathering *gathering, const struct space *space)
{
    for (size_t i = 0; !gathering->visits_left && i < space->mappings.count; i++)
        gather_mapping(gathering, space->mappings.items[i]);
    return gathering->chain;
}

struct mapping *jitsym__space_gather(struct space *space, const struct ranges *ranges)
{
    struct gathering gathering = {.visits_left = space->mappings.count};
    gather_from(&gathering, &space->visible, ranges, false);
    gather_from(&gathering, &space->covered, ranges, false);
    return end_gathering(&gathering, space);
}

struct mapping *jitsym__space_gather_below(struct space *space, const struct mapping *newest)
{
    struct gathering gathering = {.visits_left = space->mappings.count};
    gather_from(&gathering, &space->covered, &newest->code, newest->module->is_list);
    return end_gathering(&gathering, space);
}

void jitsym__space_end_wait_for_rivals(struct space *space, struct mapping *mapping)
{
    mapping->awaits_rivals = false;
    FOR_EACH (range, &mapping->code) {
        if (jitsym__range_tree_remove(&space->covered, range->start, mapping->order))
            add_covered(space, *range, mapping);
    }
}
