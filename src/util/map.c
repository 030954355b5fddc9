#include "util/map.h"

#include <stdlib.h>

enum {
    SMALLEST_MAP = 16
};

struct map_slot {
    uint64_t key, value;
};

/* The key's own slot, or the empty one that it would take. */
static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    size_t index = (key ^ key >> 32) % map->capacity;
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) % map->capacity;
    return &map->slots[index];
}

uint64_t jitsym__map_get(const struct map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->value : 0;
}

static bool double_capacity(struct map *map)
{
    struct map larger = {NULL, map->count, map->capacity ? 2 * map->capacity : SMALLEST_MAP};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
    return true;
}

bool jitsym__map_set(struct map *map, uint64_t key, uint64_t value)
{
    if (2 * map->count >= map->capacity && !double_capacity(map))
        return false;
    struct map_slot *slot = slot_for(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){key, value};
    return true;
}

void jitsym__map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
