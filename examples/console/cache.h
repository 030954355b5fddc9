/* The translated blocks, and the links between them. Each mirror of a PC has its own block. */
#ifndef CONSOLE_CACHE_H
#define CONSOLE_CACHE_H

#include "cpu.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    SMALLEST_CACHE = 1024,
    LARGEST_CACHE = 64 << 20
};

void cache_open(struct cpu *cpu, size_t size);

/* Says whether blocks keep guest registers in host registers. A change flushes the cache. */
void cache_set_register_caching(struct cpu *cpu, bool caches_registers);

/* Runs the guest from its PC, until generated code returns. */
void cache_run(struct cpu *cpu);

/* Forgets the blocks that were made from a range of guest memory, through any mirror. */
void cache_invalidate(uint32_t address, uint32_t size);

#endif
