/* How the emulator has protected its memory. */
#ifndef JITSYM_UTIL_PROTECTIONS_H
#define JITSYM_UTIL_PROTECTIONS_H

#include "util/ranges.h"

struct protected_range {
    uintptr_t start, end;
    int prot;
    bool is_shared;
};

typedef VECTOR(struct protected_range) protection_vector;

/* Adds a protected_range for each mapped part of the bounds. Returns 0 or a negative errno. */
int jitsym__protections_list(struct range bounds, protection_vector *ranges);

#endif
