#include "core/outputs.h"

#include "core/adapter.h"
#include "core/traps.h"
#include "gdb/catalog.h"
#include "gdb/debugger.h"
#include "gdb/observer.h"
#include "perf/image.h"
#include "perf/jitdump.h"
#include "perf/perfmap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/*
 * gdb's breakpoints are in the code as soon as it hears of a block, so the jitdump copies that
 * first. They are out again before the image replaces the cache.
 */
static const struct observer *const observers[] = {
    &jitsym__jitdump_observer, &jitsym__perfmap_observer, &jitsym__gdb_observer,
    &jitsym__image_observer,   &jitsym__callers_observer,
};

enum {
    OBSERVER_COUNT = COUNT_OF(observers)
};

static bool is_on(const struct jitsym *js, const struct observer *observer)
{
    return outputs_of(js) & observer->output;
}

static void switch_off(struct jitsym *js, const struct observer *observer)
{
    js->outputs &= ~observer->output;
    if (observer->close)
        observer->close(&js->settings);
}

static int apply_to(struct jitsym *js, uint32_t outputs, const struct change *change)
{
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        if (!(outputs & observers[i]->output) || !observers[i]->prepare)
            continue;
        int error = observers[i]->prepare(&js->settings, change);
        if (error == -ENOMEM) {
            while (i--) {
                if (outputs & observers[i]->output && observers[i]->cancel)
                    observers[i]->cancel();
            }
            return error;
        }
        if (error) {
            switch_off(js, observers[i]);
            outputs &= ~observers[i]->output;
        }
    }
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        if (outputs & observers[i]->output && observers[i]->commit(&js->settings, change))
            switch_off(js, observers[i]);
    }
    return 0;
}

static void check_image_has_cache(struct jitsym *js)
{
    if (!(outputs_of(js) & JITSYM_IMAGE) || js->has_caches || js->has_reported_no_cache)
        return;
    js->has_reported_no_cache = true;
    jitsym__log(&js->settings.log, JITSYM_LOG_WARNING,
                "the image shows nothing, since no code cache has come from jitsym_cache_map(); "
                "JITSYM=jitdump works in any memory");
}

int jitsym__outputs_apply(struct jitsym *js, const struct change *change)
{
    /* A program may emit its stubs before it maps its cache. */
    if (change->added && !(change->added->flags & BLOCK_PERMANENT))
        check_image_has_cache(js);
    return apply_to(js, outputs_of(js), change);
}

int jitsym__outputs_reread(struct jitsym *js, const struct block *block, const void *bytes)
{
    /* The older copy is better than one with a debugger's traps in it. */
    if (outputs_of(js) & JITSYM_GDB && jitsym__debugger_attached() &&
        jitsym__holds_breakpoint(block))
        return 0;
    const struct change change = {.owner = block->owner,
                                  .reread = true,
                                  .added = block,
                                  .bytes = bytes ? bytes : (const void *)(uintptr_t)block->start};
    return apply_to(js, outputs_of(js) & JITSYM_JITDUMP, &change);
}

int jitsym__outputs_sync(struct jitsym *js)
{
    check_image_has_cache(js);
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        if (!is_on(js, observers[i]) || !observers[i]->sync)
            continue;
        int error = observers[i]->sync(&js->settings);
        if (error == -ENOMEM)
            return error;
        if (error)
            switch_off(js, observers[i]);
    }
    return 0;
}

int jitsym__outputs_cache(struct jitsym *js, const struct cache *cache, bool mapped)
{
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        const struct observer *observer = observers[i];
        if (!is_on(js, observer) || !observer->cache_mapped)
            continue;
        int error = mapped ? observer->cache_mapped(&js->settings, cache)
                           : observer->cache_unmapping(&js->settings, cache);
        if (error == -ENOMEM)
            return error;
        if (error)
            switch_off(js, observer);
    }
    return 0;
}

void jitsym__outputs_yield(const void *start, size_t size)
{
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        if (observers[i]->yield)
            observers[i]->yield(start, size);
    }
}

void jitsym__outputs_forget_parent(void)
{
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        if (observers[i]->forget_parent)
            observers[i]->forget_parent();
    }
}

/* With its code as it is now. Any error but -ENOMEM means that this cannot be read. */
static int replay_block(struct jitsym *js, const struct observer *observer,
                        const struct block *block)
{
    unsigned char *code = observer->needs_code ? malloc(block->size) : NULL;
    if (observer->needs_code && !code)
        return -ENOMEM;
    int error = code ? jitsym__read_memory(code, block->start, block->size) : 0;
    struct change change = {.owner = block->owner, .replay = true, .added = block, .bytes = code};
    if (!error)
        error = apply_to(js, observer->output, &change);
    free(code);
    return error;
}

/* Tells one output of the live blocks. */
static int replay(struct jitsym *js, const struct observer *observer)
{
    struct index_cursor cursor = {0};
    const struct block *block;
    bool has_reported = false;
    while (is_on(js, observer) && (block = jitsym__index_next(&js->blocks, &cursor))) {
        int error = replay_block(js, observer, block);
        if (error == -ENOMEM)
            return error;
        if (error && !has_reported)
            jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                        "%s lacks the live blocks whose code cannot be read, such as %s at "
                        "%#" PRIx64 ": %s",
                        observer->name, block_name(block), block->start, strerror(-error));
        has_reported |= error;
    }
    return 0;
}

static void keep_only(struct jitsym *js, uint32_t outputs)
{
    if (outputs_of(js) & ~outputs & JITSYM_OBSERVER) {
        const struct change all = {&js->settings.owner, .high = UINT64_MAX, .index = &js->blocks};
        apply_to(js, JITSYM_OBSERVER, &all);
    }
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        if (is_on(js, observers[i]) && !(outputs & observers[i]->output))
            switch_off(js, observers[i]);
    }
}

int jitsym__outputs_set(struct jitsym *js, uint32_t outputs)
{
    uint32_t before = outputs_of(js);
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        const struct observer *observer = observers[i];
        if (!(outputs & ~before & observer->output))
            continue;
        int error = observer->open ? observer->open(&js->settings) : 0;
        if (!error) {
            js->outputs |= observer->output;
            error = replay(js, observer);
        }
        if (error == -ENOMEM) {
            keep_only(js, before);
            return error;
        }
    }
    if (!(outputs & JITSYM_IMAGE))
        check_image_has_cache(js);
    keep_only(js, outputs);
    return 0;
}

void jitsym__outputs_restart(struct jitsym *js)
{
    for (size_t i = 0; i < OBSERVER_COUNT; i++) {
        const struct observer *observer = observers[i];
        bool writes_only_its_own =
            observer->output == JITSYM_JITDUMP && js->settings.flags & JITSYM_NO_INHERIT;
        if (!is_on(js, observer) || !observer->has_files || writes_only_its_own)
            continue;
        int error = observer->open(&js->settings);
        if (!error)
            error = replay(js, observer);
        if (error == -ENOMEM)
            jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                        "%s is off: no memory to repeat the parent's blocks after a fork",
                        observer->name);
        if (error)
            switch_off(js, observer);
    }
}

bool jitsym__outputs_want_catalog(const struct jitsym *js)
{
    return is_on(js, &jitsym__gdb_observer) && jitsym__catalog_is_wanted(&js->settings);
}

int jitsym__outputs_add_catalog(struct jitsym *js, const struct guest *guest,
                                struct outline *outline)
{
    return jitsym__catalog_add(&js->settings.owner, guest, outline);
}

void jitsym__outputs_drop_catalog(struct jitsym *js, const struct guest *guest)
{
    jitsym__catalogs_drop(&js->settings.owner, guest);
}
