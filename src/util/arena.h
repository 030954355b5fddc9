/*
 * Memory for many small records, with no header on each and no lock of its own. Records of about
 * one size share a *slab*. A freed record's slot is used again, and an empty slab goes back to the
 * system.
 */
#ifndef JITSYM_UTIL_ARENA_H
#define JITSYM_UTIL_ARENA_H

#include <stddef.h>

enum {
    LARGEST_IN_ARENA = 4096, /* in bytes */
    ARENA_SIZE_CLASSES = 65
};

/* All zero is empty. */
struct arena {
    struct size_class {
        struct slab *with_room; /* a list */
        size_t slab_count;
    } classes[ARENA_SIZE_CLASSES];
    struct slab *spares; /* a list of empty ones, for a cache that is flushed often */
    size_t spare_count;
};

/* Up to LARGEST_IN_ARENA bytes, aligned to 8. NULL without memory. */
void *jitsym__arena_allocate(struct arena *arena, size_t size);
void jitsym__arena_release(struct arena *arena, void *record);

/* Once every record has been released. */
void jitsym__arena_free(struct arena *arena);

#endif
