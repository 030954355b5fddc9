/* The names of the files in a context's records. Each is kept once, while a record uses it. */
#ifndef JITSYM_BLOCK_FILE_NAMES_H
#define JITSYM_BLOCK_FILE_NAMES_H

#include "util/map.h"
#include "util/vector.h"

struct file_name {
    size_t uses;
    uint64_t hash;
    uint64_t serial; /* from 1; no other name in the process ever has it */
    uint32_t number;
    uint32_t size; /* with the terminator */
    char text[];
};

/* All zero is empty. Signal handlers read `by_number` too: see util/gate.h. */
struct file_names {
    VECTOR(struct file_name *) by_number; /* from 1; NULL for a number that is free */
    VECTOR(uint32_t) free_numbers;        /* has room for all, so that a release cannot fail */
    struct map by_hash;
    struct file_name *latest; /* may be NULL */
};

/*
 * Finds or adds a name of that size, and counts one use of it. The caller may count more in `uses`.
 * NULL without memory.
 */
struct file_name *jitsym__file_names_take(struct file_names *names, const char *text, size_t size);

void jitsym__file_names_remove(struct file_names *names, struct file_name *name);

static inline void file_names_release(struct file_names *names, struct file_name *name)
{
    if (--name->uses == 0)
        jitsym__file_names_remove(names, name);
}

/* Once no name is in use. */
void jitsym__file_names_free(struct file_names *names);

#endif
