/* A hash table from 64-bit hashes to numbers. */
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

/* The value must not be 0. False, and no change, if a new key finds no memory. */
bool jitsym__map_set(struct map *map, uint64_t key, uint64_t value);

/* Cannot fail. A table that is mostly empty gives memory back. */
void jitsym__map_remove(struct map *map, uint64_t key);

void jitsym__map_free(struct map *map);

#endif
