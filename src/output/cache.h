/* Memory that jitsym_cache_map() gave out. */
#ifndef JITSYM_OUTPUT_CACHE_H
#define JITSYM_OUTPUT_CACHE_H

#include "util/buffer.h"

struct cache {
    struct cache *next;
    unsigned char *start;
    size_t size; /* whole pages */
    int prot;
};

/* The size of the hole that is left below a cache, if we place it, for an image's head. */
static inline size_t cache_headroom(const struct cache *cache)
{
    const size_t unit = 64 << 10;
    const size_t most = 16 << 20;
    return cache->size / 4 < most ? align_up(cache->size / 4, unit) : most;
}

#endif
