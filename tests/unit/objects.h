/* The object of object_sample.c, with its three functions placed in the arena. */
#ifndef JITSYM_TESTS_OBJECTS_H
#define JITSYM_TESTS_OBJECTS_H

#include "support.h"

#include <link.h>

enum {
    SAMPLE_FUNCTIONS = 3
};

/* It lasts until the next one is placed. */
struct sample {
    unsigned char *bytes;
    size_t size;
    ElfW(Ehdr) * header;
};

/* The first function is at the offset, and each other one so many bytes after the one before. */
struct sample place_sample(size_t offset, size_t distance);

/* The first whose name ends like that. */
ElfW(Shdr) * sample_section(struct sample sample, const char *name);

static inline int add_sample(struct sample sample)
{
    return jitsym_add_object(js, sample.bytes, sample.size);
}

#endif
