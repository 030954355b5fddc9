/* Reads guest memory around a PC, whether that lies at a base or behind an MMU. */
#ifndef JITSYM_GUEST_GUEST_MEMORY_H
#define JITSYM_GUEST_GUEST_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the machine has said. All zero: it gives no memory. */
struct guest_memory {
    bool is_given;
    uintptr_t base; /* unless there is `translate` */
    void *(*translate)(void *cpu, uint64_t page);
};

/* How many bytes lie before a PC, and how many from it on. */
struct surroundings {
    size_t before, after;
};

/* A PC as one CPU sees it. */
struct memory_place {
    const struct guest_memory *memory;
    const void *cpu; /* only an MMU needs it */
    uint64_t address;
};

/*
 * Copies the bytes around the place to those around `out`. Behind an MMU the nearby pages need not
 * be mapped, so `around` shrinks to those that are. False if the place itself cannot be read.
 */
bool jitsym__guest_memory_read(const struct memory_place *place, struct surroundings *around,
                               unsigned char *out);

#endif
