/* The code cache: the prologue, then blocks until it is full or code changes and all go. */
#ifndef RVJIT_CACHE_H
#define RVJIT_CACHE_H

#include "translate.h"

enum {
    SMALLEST_CACHE = 256
};

struct cache {
    uint8_t *start, *free, *end;
    struct prologue prologue;
    struct block_table **tables; /* for each of the guest's pages; NULL: it has no block */
    struct block_table *newest_table;
};

void cache_open(struct cache *cache, struct machine *machine, size_t size);

/* Runs generated code from machine->pc, translating and chaining as needed, until it stops. */
enum stop cache_run(struct cache *cache, struct machine *machine);

#endif
