/* A hash table from 64-bit hashes to numbers. Entries are never removed. */
#ifndef JITSYM_UTIL_MAP_H
#define JITSYM_UTIL_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is empty. */
struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* 0 if the key has no value. */
uint64_t jitsym__map_get(const struct map *map, uint64_t key);

/* The value must not be 0. False, and no change, without memory. */
bool jitsym__map_set(struct map *map, uint64_t key, uint64_t value);

void jitsym__map_free(struct map *map);

#endif
