/* What differs between host architectures. */
#ifndef JITSYM_UTIL_HOST_H
#define JITSYM_UTIL_HOST_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    LONGEST_TRAP = 4, /* of any host */
    NOP_SIZE = 4,
    MOST_TRAP_KINDS = 2,
    MOST_KEPT_REGISTERS = 20
};

struct host {
    uint16_t machine;
    /* A function that was just called. Registers go by their DWARF numbers. */
    uint8_t stack_register, return_column;
    uint8_t pushed_by_call; /* bytes; 0 where the return address stays in a register */
    /* The breakpoint instructions that debuggers write, smallest first. */
    struct trap {
        uint8_t size, bytes[LONGEST_TRAP];
    } traps[MOST_TRAP_KINDS];
    uint8_t nop[NOP_SIZE];
    uint8_t pc_register; /* as debuggers number it */
    /*
     * The registers that a call preserves, up to a 0. The frame pointer is first, and those that
     * can hold no address are last. Without them, the process itself cannot unwind blocks.
     */
    uint8_t kept[MOST_KEPT_REGISTERS], kept_address_count;
};

extern const struct host *_Atomic jitsym__host_found;
const struct host *jitsym__host_find(void);

/* NULL on an architecture that has no row: it gets names and lines, but no frames. */
static inline const struct host *jitsym__host(void)
{
    const struct host *host = jitsym__host_found;
    return host ? host : jitsym__host_find();
}

/* The size of the breakpoint instruction that starts at `code`, or 0 if none does. */
static inline size_t host_trap_size(const struct host *host, const unsigned char *code,
                                    size_t available)
{
    _Static_assert(MOST_TRAP_KINDS == 2, "the quick answer looks at both");
    if (code[0] != host->traps[0].bytes[0] && code[0] != host->traps[1].bytes[0])
        return 0;
    for (const struct trap *trap = host->traps; trap < host->traps + MOST_TRAP_KINDS; trap++) {
        if (code[0] == trap->bytes[0] && trap->size && trap->size <= available &&
            memcmp(code, trap->bytes, trap->size) == 0)
            return trap->size;
    }
    return 0;
}

/* The same for this host. Always 0 on one that has no row. */
static inline size_t jitsym__host_trap_size(const unsigned char *code, size_t available)
{
    const struct host *host = jitsym__host();
    return host ? host_trap_size(host, code, available) : 0;
}

/*
 * The bits of a return address that are left without its signature, which AArch64 puts into the
 * upper ones. All of them, on a processor that signs nothing.
 */
static inline uintptr_t host_address_mask(void)
{
#ifdef __aarch64__
    /* The kernel chooses how many bits an address has. Bit 55 would make this one of its own. */
    const uintptr_t user_bits = ~((uintptr_t)1 << 55);
    register uintptr_t address __asm__("x30") = user_bits;
    __asm__("hint #7" : "+r"(address)); /* xpaclri, which does nothing on an older processor */
    if (address != user_bits)
        return address;
#endif
    return UINTPTR_MAX;
}

/* This process's ELF machine number and flags. */
uint16_t jitsym__host_machine(void);
uint32_t jitsym__host_flags(void);

#endif
