#ifndef JITSYM_CORE_CONTEXT_H
#define JITSYM_CORE_CONTEXT_H

#include "core/index.h"
#include "core/settings.h"
#include "guest/guest.h"

#include <stdatomic.h>

/* The library is built with hidden visibility; the version script names these too. */
#define PUBLIC __attribute__((visibility("default")))

struct jitsym {
    _Atomic uint32_t outputs; /* those that work; changed under the process lock */
    struct settings settings;

    /* Under the guest lock. */
    struct guest_set guests;
    _Atomic bool lacks_catalog;

    /* Under the process lock. */
    struct index blocks;
    bool has_evicted, has_reported_no_cache;
    _Atomic bool has_caches; /* read without it too */
    struct jitsym *next;
};

static inline uint32_t outputs_of(const struct jitsym *js)
{
    return js ? atomic_load_explicit(&js->outputs, memory_order_relaxed) : 0;
}

/* Makes a change to the context's blocks, under the process lock. */
int jitsym__apply_locked(struct jitsym *js, struct change *change);

/* Gives a debugger that has appeared the guests' functions and lines. Call it with no lock. */
void jitsym__publish_catalogs(struct jitsym *js);

#endif
