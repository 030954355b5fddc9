/* This process's own memory: touching it without a fault, and getting more of it quickly. */
#ifndef JITSYM_UTIL_HOST_MEMORY_H
#define JITSYM_UTIL_HOST_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CACHE_LINE = 64
};

/*
 * For memory that the emulator may have unmapped or protected. As for a debugger, a protection is
 * no obstacle. Each returns 0 or a negative errno.
 */
int jitsym__host_memory_read(void *out, uint64_t address, size_t size)
    __attribute__((warn_unused_result));
int jitsym__host_memory_write(uint64_t address, const void *bytes, size_t size)
    __attribute__((warn_unused_result));

/* Backs the range with writable pages, for half the cost of a fault in each. Only a hint. */
void jitsym__host_memory_populate(void *start, size_t size);

/* Gives the whole pages in the range back to the system. They read as zeros afterwards. */
void jitsym__host_memory_discard(void *start, size_t size);

/* Makes the processor run the code in that range as it is now, by whichever mapping it was written.
 */
void jitsym__host_memory_refresh_code(const void *start, const void *end);

#endif
