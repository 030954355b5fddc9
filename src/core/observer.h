/*
 * An output. Every call is made under the process lock. Errors are negative errnos: -ENOMEM fails
 * the caller's call, and any other has been logged and switches the output off.
 */
#ifndef JITSYM_CORE_OBSERVER_H
#define JITSYM_CORE_OBSERVER_H

#include "core/cache.h"
#include "core/change.h"
#include "core/settings.h"

/* Only `commit` is required. */
struct observer {
    uint32_t output;
    /* Once for each context that uses the output. Closing drops that context's blocks. */
    int (*open)(const struct settings *settings);
    void (*close)(const struct settings *settings);
    /* Allocates what a change needs and shows nothing, so that a failed call changes nothing. */
    int (*prepare)(const struct settings *settings, const struct change *change);
    void (*cancel)(void);
    int (*commit)(const struct settings *settings, const struct change *change);
    int (*sync)(const struct settings *settings);
    /* May put other memory in a new cache's place. */
    int (*cache_mapped)(const struct settings *settings, const struct cache *cache);
    int (*cache_unmapping)(const struct settings *settings, const struct cache *cache);
    /* In a forked child, lets go of the parent's files. `open` and the live blocks follow. */
    void (*forget_parent)(void);
};

#endif
