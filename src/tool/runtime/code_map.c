#include "tool/runtime/code_map.h"

#include "tool/common/tool.h"

static struct piece *insert(struct code_map *map, struct piece piece)
{
    struct piece *copy = allocate(1, sizeof *copy);
    *copy = piece;
    require_memory(jitsym__range_tree_reserve(&map->tree, 1));
    jitsym__range_tree_add(
        &map->tree,
        (struct range_node){.start = piece.range.start, .end = piece.range.end, .value = copy});
    return copy;
}

static void keep_part(struct code_map *map, struct piece piece, struct range part)
{
    if (part.start >= part.end)
        return;
    piece.range = part;
    piece.symbol_file = 0;
    insert(map, piece);
}

struct piece *code_map_add(struct code_map *map, struct piece piece)
{
    for (struct piece *older; (older = code_map_first_in(map, piece.range));) {
        jitsym__range_tree_remove(&map->tree, older->range.start, 0);
        keep_part(map, *older, (struct range){older->range.start, piece.range.start});
        keep_part(map, *older, (struct range){piece.range.end, older->range.end});
        free(older);
    }
    map->is_unsorted = true;
    return insert(map, piece);
}

struct piece *code_map_at(const struct code_map *map, uint64_t address)
{
    return range_tree_value_at(&map->tree, address);
}

struct piece *code_map_first_in(const struct code_map *map, struct range range)
{
    const struct range_node *node =
        jitsym__range_tree_search(&map->tree, (struct range_query){.range = range}, NULL, NULL);
    return node ? node->value : NULL;
}

static struct range shifted(struct range range, uint64_t distance)
{
    return (struct range){range.start + distance, range.end + distance};
}

void code_map_mirror(struct code_map *map, struct range range, uint64_t original)
{
    uint64_t distance = range.start - original;
    struct range rest = shifted(range, -distance);
    for (const struct piece *piece;
         rest.start < rest.end && (piece = code_map_first_in(map, rest));) {
        rest.start = piece->range.end;
        struct piece copy = {.range = range_within(shifted(piece->range, distance), range),
                             .entry = shifted(piece->entry, distance),
                             .file = piece->file,
                             .name = piece->name,
                             .place = piece->place};
        if (copy.range.start < copy.range.end && !code_map_first_in(map, copy.range))
            code_map_add(map, copy);
    }
}

static bool collect(const struct range_node *node, void *pieces)
{
    append((piece_vector *)pieces, node->value);
    return false;
}

bool code_map_sort(struct code_map *map)
{
    if (!map->is_unsorted)
        return false;
    map->in_order.count = 0;
    jitsym__range_tree_search(&map->tree, (struct range_query){.range = {0, UINT64_MAX}}, collect,
                              &map->in_order);
    map->is_unsorted = false;
    return true;
}
