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
    const char *name; /* for messages */
    bool needs_code;  /* if not, a replayed change has no bytes */
    bool has_files;   /* a forked child opens it again, and tells it of the live blocks */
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
    /* Gives up any memory of its own in the range. Called whether or not the output is on. */
    void (*yield)(const void *start, size_t size);
    /* In a forked child, lets go of what is the parent's. */
    void (*forget_parent)(void);
};

#endif
