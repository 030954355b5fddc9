/* The code cache: the prologue, then blocks until it is full and all of them go. */
#ifndef RVJIT_CACHE_H
#define RVJIT_CACHE_H

#include "translate.h"

enum {
    SMALLEST_CACHE = 256,
    LARGEST_CACHE = 1 << 30
};

struct cache {
    uint8_t *start, *free, *end;
    struct prologue prologue;
    uint32_t *offsets; /* of the block at each even guest address; 0: none */
};

void cache_open(struct cache *cache, struct machine *machine, size_t size);

/* Runs generated code from machine->pc, translating and chaining as needed, until it stops. */
enum stop cache_run(struct cache *cache, struct machine *machine);

#endif
