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

void jitsym__caches_reset_protection(const struct block_owner *owner, const struct logger *log)
{
    for (const struct cache *cache = caches; cache; cache = cache->next) {
        if (cache->owner == owner && mprotect(cache->start, cache->size, cache->prot) != 0)
            jitsym__log(log, JITSYM_LOG_ERROR, "cannot reset the protection of the cache at %p: %s",
                        (void *)cache->start, strerror(errno));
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

static bool is_unmapped(const struct cache *cache)
{
    size_t page = sysconf(_SC_PAGESIZE);
    for (size_t offset = 0; offset < cache->size; offset += page) {
        if (msync(cache->start + offset, page, MS_ASYNC) == 0 || errno != ENOMEM)
            return false;
    }
    return true;
}

/* Forgets any cache there that has no context and that the program has unmapped by itself. */
static const struct cache *live_cache_in(uintptr_t start, size_t size)
{
    for (struct cache **link = &caches; *link;) {
        struct cache *cache = *link;
        if (start - (uintptr_t)cache->start >= cache->size &&
            (uintptr_t)cache->start - start >= size) {
            link = &cache->next;
            continue;
        }
        if (cache->owner || !is_unmapped(cache))
            return cache;
        *link = cache->next;
        free(cache);
    }
    return NULL;
}

static int map_locked(struct jitsym *js, struct cache *cache)
{
    void *at = cache->start;
    const struct cache *in_the_way = at ? live_cache_in((uintptr_t)at, cache->size) : NULL;
    if (in_the_way)
        return LOG_FAILURE(log_of(js), -EEXIST,
                           "jitsym_cache_map: a cache is already at %p; unmap it first",
                           (void *)in_the_way->start);
    if (at)
        jitsym__outputs_yield(at, cache->size);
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

    int error = jitsym__process_init();
    struct cache *cache = error ? NULL : malloc(sizeof *cache);
    if (!cache)
        return -ENOMEM;
    *cache = (struct cache){NULL, js ? &js->settings.owner : NULL, at, align_up(size, page), prot};
    jitsym__lock(LOCK_OUTPUTS);
    error = map_locked(js, cache);
    if (error) {
        free(cache);
    } else {
        *code = cache->start;
        cache->next = caches;
        caches = cache;
    }
    jitsym__unlock(LOCK_OUTPUTS);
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
    if (munmap(code, cache->size) != 0)
        jitsym__log(log_of(js), JITSYM_LOG_ERROR, "the cache at %p stays mapped: %s", code,
                    strerror(errno));
    *link = cache->next;
    free(cache);
    return 0;
}

PUBLIC int jitsym_cache_unmap(struct jitsym *js, void *code)
{
    struct call call = enter_call();
    int error = jitsym__process_init();
    if (!error) {
        jitsym__lock(LOCK_OUTPUTS);
        error = unmap_locked(js, code);
        jitsym__unlock(LOCK_OUTPUTS);
    }
    return leave_call(call, error);
}
