#include "util/map.h"

#include <stdlib.h>

enum {
    SMALLEST_MAP = 16,
    SPARSE_MAP = 8 /* slots for each key */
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

static bool resize_map(struct map *map, size_t capacity)
{
    struct map resized = {calloc(capacity, sizeof *resized.slots), map->count, capacity};
    if (!resized.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *slot_for(&resized, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = resized;
    return true;
}

bool jitsym__map_set(struct map *map, uint64_t key, uint64_t value)
{
    if (2 * map->count >= map->capacity && !jitsym__map_get(map, key) &&
        !resize_map(map, map->capacity ? 2 * map->capacity : SMALLEST_MAP))
        return false;
    struct map_slot *slot = slot_for(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){key, value};
    return true;
}

void jitsym__map_remove(struct map *map, uint64_t key)
{
    if (!jitsym__map_get(map, key))
        return;
    struct map_slot *removed = slot_for(map, key);
    removed->value = 0;
    map->count--;
    /* A search stops at an empty slot, so the keys after the new one take their places anew. */
    for (size_t i = removed - map->slots; map->slots[i = (i + 1) % map->capacity].value;) {
        const struct map_slot moved = map->slots[i];
        map->slots[i].value = 0;
        *slot_for(map, moved.key) = moved;
    }
    if (map->capacity > SMALLEST_MAP && map->count < map->capacity / SPARSE_MAP)
        resize_map(map, map->capacity / 2);
}

void jitsym__map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
