/* How the emulator has protected the parts of its cache. */
#ifndef JITSYM_PERF_PROTECTIONS_H
#define JITSYM_PERF_PROTECTIONS_H

#include "output/cache.h"
#include "util/vector.h"

struct protected_range {
    uintptr_t start, end;
    int prot;
};

typedef VECTOR(struct protected_range) protection_vector;

/* Adds a protected_range for each mapped part. Returns 0 or a negative errno. */
int jitsym__protections_list(const struct cache *cache, protection_vector *ranges);

#endif
