/* The calls that map and unmap code caches. */
#include "api/call.h"
#include "api/gdb_on_demand.h"
#include "api/internal_calls.h"
#include "api/registry.h"
#include "perf/perf_outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct logger *log_of(const struct jitsym *js)
{
    static const struct logger silent;
    return js ? &js->settings.log : &silent;
}

/* NULL while that output is off. */
static struct output *image_output_of(const struct jitsym *js)
{
    return outputs_of(js) & JITSYM_IMAGE ? jitsym__output_set_find(&js->outputs, JITSYM_IMAGE)
                                         : NULL;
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

static bool overlaps(const struct cache *cache, struct range range)
{
    return range.start < (uintptr_t)cache->start + cache->size &&
           (uintptr_t)cache->start < range.end;
}

/* Forgets any cache there that has no context and that the program has unmapped by itself. */
static const struct cache *live_cache_in(struct range range)
{
    for (const struct jitsym *js = jitsym__registry.contexts; js; js = js->next) {
        for (const struct cache *cache = js->caches; cache; cache = cache->next) {
            if (overlaps(cache, range))
                return cache;
        }
    }
    for (struct cache **link = &jitsym__registry.caches; *link;) {
        struct cache *cache = *link;
        if (!overlaps(cache, range)) {
            link = &cache->next;
            continue;
        }
        if (!is_unmapped(cache))
            return cache;
        *link = cache->next;
        free(cache);
    }
    return NULL;
}

static int clear_the_way(const struct jitsym *caller, struct range range)
{
    const struct cache *in_the_way = live_cache_in(range);
    if (in_the_way)
        return LOG_FAILURE(log_of(caller), -EEXIST,
                           "jitsym_cache_map: a cache is already at %p; unmap it first",
                           (void *)in_the_way->start);
    for (struct jitsym *js = jitsym__registry.contexts; js; js = js->next) {
        struct output *image = image_output_of(js);
        if (image)
            jitsym__image_vacate(image, range);
    }
    return 0;
}

static int list_cache(struct jitsym *js, struct cache *cache)
{
    if (js)
        js->has_had_caches = true;
    struct output *image = image_output_of(js);
    if (image && jitsym__output_set_absorb_error(&js->outputs, image,
                                                 jitsym__image_add_cache(image, cache)) != 0)
        return -ENOMEM;
    struct cache **list = js ? &js->caches : &jitsym__registry.caches;
    cache->next = *list;
    *list = cache;
    return 0;
}

static int map_locked(struct jitsym *js, struct cache *cache)
{
    void *at = cache->start;
    int error =
        at ? clear_the_way(js, (struct range){(uintptr_t)at, (uintptr_t)at + cache->size}) : 0;
    if (error)
        return error;
    size_t headroom = at ? 0 : cache_headroom(cache);
    unsigned char *memory =
        mmap(at, headroom + cache->size, cache->prot,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    if (memory == MAP_FAILED) {
        error = errno;
        return LOG_FAILURE(log_of(js), -error, "jitsym_cache_map: cannot map %zu bytes: %s",
                           cache->size, strerror(error));
    }
    if (headroom)
        munmap(memory, headroom);
    cache->start = memory + headroom;
    error = list_cache(js, cache);
    if (error && !at) /* else the range was the caller's, and stays reserved */
        munmap(cache->start, cache->size);
    return error;
}

int jitsym__cache_calls_map(struct jitsym *js, void *at, size_t size, int prot, void **code)
{
    struct cache *cache = malloc(sizeof *cache);
    if (!cache)
        return -ENOMEM;
    *cache = (struct cache){NULL, at, size, prot};
    int error = map_locked(js, cache);
    if (error)
        free(cache);
    else /* The analyzer takes errno for 0 after a failure. NOLINTNEXTLINE(clang-analyzer-unix.*) */
        *code = cache->start;
    return error;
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

    if (jitsym__registry_init() != 0)
        return -ENOMEM;
    jitsym__locks_take(LOCK_OUTPUTS);
    int error = jitsym__cache_calls_map(js, at, align_up(size, page), prot, code);
    jitsym__locks_release(LOCK_OUTPUTS);
    return error;
}

PUBLIC int jitsym_cache_map(struct jitsym *js, void *at, size_t size, int prot, void **code)
{
    struct call call = enter_call();
    return leave_call(call, map_cache(js, at, size, prot, code));
}

/* The link that leads to the cache, or the list's last one. */
static struct cache **link_to_cache(struct cache **link, const void *code)
{
    while (*link && (*link)->start != code)
        link = &(*link)->next;
    return link;
}

int jitsym__cache_calls_unmap(struct jitsym *js, void *code)
{
    struct cache **link = js ? link_to_cache(&js->caches, code) : NULL;
    if (!link || !*link)
        link = link_to_cache(&jitsym__registry.caches, code);
    struct cache *cache = *link;
    if (!cache)
        return LOG_FAILURE(log_of(js), -EINVAL,
                           "jitsym_cache_unmap: code is not a cache of this context");

    const struct range range = {(uintptr_t)code, (uintptr_t)code + cache->size};
    struct change change = {.low = range.start, .high = range.end};
    if (js && jitsym__output_set_apply(&js->outputs, &change) < 0)
        return -ENOMEM;
    jitsym__regions_forget(js, range);
    struct output *image = image_output_of(js);
    if (image)
        jitsym__output_set_absorb_error(&js->outputs, image,
                                        jitsym__image_remove_cache(image, cache));
    *link = cache->next;
    if (munmap(code, cache->size) != 0)
        jitsym__log(log_of(js), JITSYM_LOG_ERROR, "the cache at %p stays mapped: %s", code,
                    strerror(errno));
    free(cache);
    return 0;
}

PUBLIC int jitsym_cache_unmap(struct jitsym *js, void *code)
{
    struct call call = enter_call();
    int error = jitsym__registry_init();
    if (!error) {
        if (js)
            follow_demand_for_gdb(js);
        jitsym__locks_take(LOCK_OUTPUTS);
        error = jitsym__cache_calls_unmap(js, code);
        jitsym__locks_release(LOCK_OUTPUTS);
    }
    return leave_call(call, error);
}
