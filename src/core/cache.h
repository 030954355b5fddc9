/* The memory that jitsym_cache_map() gave out. Every call needs the process lock. */
#ifndef JITSYM_CORE_CACHE_H
#define JITSYM_CORE_CACHE_H

#include "core/block.h"
#include "core/log.h"

struct cache {
    struct cache *next;
    const struct block_owner *owner; /* NULL without a context */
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

/* All of the process's, newest first. */
const struct cache *jitsym__caches(void);

void jitsym__caches_reset_protection(const struct block_owner *owner, const struct logger *log);
void jitsym__caches_disown(const struct block_owner *owner);

#endif
