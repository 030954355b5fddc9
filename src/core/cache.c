#include "core/cache.h"

#include "core/call.h"
#include "core/outputs.h"
#include "core/process.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct cache *caches;
static const struct logger silent;

const struct cache *jitsym__caches(void)
{
    return caches;
}

void jitsym__caches_reset_protection(const struct block_owner *owner)
{
    for (const struct cache *cache = caches; cache; cache = cache->next) {
        if (cache->owner == owner)
            mprotect(cache->start, cache->size, cache->prot);
    }
}

void jitsym__caches_disown(const struct block_owner *owner)
{
    for (struct cache *cache = caches; cache; cache = cache->next) {
        if (cache->owner == owner)
            cache->owner = NULL;
    }
}

static const struct logger *log_of(const struct jitsym *js)
{
    return js ? &js->settings.log : &silent;
}

static bool overlaps_a_cache(const unsigned char *at, size_t size)
{
    for (const struct cache *cache = caches; at && cache; cache = cache->next) {
        if (cache->owner && at < cache->start + cache->size && cache->start < at + size)
            return true;
    }
    return false;
}

static int map_locked(struct jitsym *js, struct cache *cache)
{
    void *at = cache->start;
    if (overlaps_a_cache(at, cache->size))
        return LOG_FAILURE(log_of(js), -EEXIST, "jitsym_cache_map: a cache is already at %p", at);
    size_t headroom = at ? 0 : cache_headroom(cache);
    unsigned char *memory =
        mmap(at, headroom + cache->size, cache->prot,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    if (memory == MAP_FAILED) {
        int error = errno;
        return LOG_FAILURE(log_of(js), -error, "jitsym_cache_map: cannot map %zu bytes: %s",
                           cache->size, strerror(error));
    }
    if (headroom)
        munmap(memory, headroom);
    cache->start = memory + headroom;
    int error = js ? jitsym__outputs_cache(js, cache, true) : 0;
    if (error) {
        if (!at) /* else the range was the caller's, and stays reserved */
            munmap(cache->start, cache->size);
        return error;
    }
    if (js)
        js->has_caches = true;
    return 0;
}

static int map_cache(struct jitsym *js, void *at, size_t size, int prot, void **code)
{
    size_t page = sysconf(_SC_PAGESIZE);
    if (!code)
        return LOG_FAILURE(log_of(js), -EINVAL, "jitsym_cache_map: code is NULL");
    if (!size || size > SIZE_MAX / 2)
        return LOG_FAILURE(log_of(js), -EINVAL, "jitsym_cache_map: size is %zu", size);
    if ((uintptr_t)at % page)
        return LOG_FAILURE(log_of(js), -EINVAL, "jitsym_cache_map: at is not a page's start");

    int error = jitsym__watch_forks();
    struct cache *cache = error ? NULL : malloc(sizeof *cache);
    if (!cache)
        return -ENOMEM;
    *cache = (struct cache){NULL, js ? &js->settings.owner : NULL, at, align_up(size, page), prot};
    jitsym__lock();
    error = map_locked(js, cache);
    if (error) {
        free(cache);
    } else {
        *code = cache->start;
        cache->next = caches;
        caches = cache;
    }
    jitsym__unlock();
    return error;
}

PUBLIC int jitsym_cache_map(struct jitsym *js, void *at, size_t size, int prot, void **code)
{
    struct call call = enter_call();
    return leave_call(call, map_cache(js, at, size, prot, code));
}

static int unmap_locked(struct jitsym *js, void *code)
{
    const struct block_owner *owner = js ? &js->settings.owner : NULL;
    struct cache **link = &caches;
    while (*link && ((*link)->start != code || ((*link)->owner && (*link)->owner != owner)))
        link = &(*link)->next;
    struct cache *cache = *link;
    if (!cache)
        return LOG_FAILURE(log_of(js), -EINVAL,
                           "jitsym_cache_unmap: code is not a cache of this context");

    struct change change = {.low = (uintptr_t)code, .high = (uintptr_t)code + cache->size};
    int error = js ? jitsym__apply_locked(js, &change) : 0;
    if (error)
        return error;
    if (js)
        jitsym__outputs_cache(js, cache, false);
    munmap(code, cache->size);
    *link = cache->next;
    free(cache);
    return 0;
}

PUBLIC int jitsym_cache_unmap(struct jitsym *js, void *code)
{
    struct call call = enter_call();
    jitsym__lock();
    int error = unmap_locked(js, code);
    jitsym__unlock();
    return leave_call(call, error);
}
