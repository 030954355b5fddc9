/* The guest's address space: one RAM, which it sees at three addresses. */
#ifndef CONSOLE_MEMORY_H
#define CONSOLE_MEMORY_H

#include "cpu.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    PAGE_BITS = 12,
    PAGE_BYTES = 1 << PAGE_BITS,
    RAM_START = 64 << 10, /* nothing lies below, so that a null pointer faults */
    RAM_END = 16 << 20,
    MIRROR_COUNT = 3
};

#define ADDRESS_SPACE_SIZE (UINT64_C(1) << 32)

/* The first is 0. */
extern const uint32_t mirror_bases[MIRROR_COUNT];

void memory_open(struct cpu *cpu, bool has_mmu);

/* The same place in the first mirror. */
static inline uint32_t memory_unmirrored(uint32_t address)
{
    return address % RAM_END;
}

bool memory_is_ram(uint32_t address, uint32_t size);

/* Good up to the end of the guest's page. Using the result for a wild address raises SIGSEGV. */
uint8_t *memory_at(const struct cpu *cpu, uint32_t address);

uint32_t memory_read_word(const struct cpu *cpu, uint32_t address);
void memory_write_word(const struct cpu *cpu, uint32_t address, uint32_t word);
void memory_write(const struct cpu *cpu, uint32_t address, const void *bytes, size_t size);

#endif
