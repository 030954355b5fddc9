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

/*
 * When the library chooses a cache's address, it leaves a hole of this size below it, where the
 * image can map its file's head.
 */
static inline size_t cache_headroom(const struct cache *cache)
{
    const size_t unit = 64 << 10;
    const size_t most = 16 << 20;
    return cache->size / 4 < most ? align_up(cache->size / 4, unit) : most;
}

#endif
