/* What the ABI of a guest's architecture says. Registers go by their DWARF numbers. */
#ifndef JITSYM_TOOL_SHADOW_ABI_H
#define JITSYM_TOOL_SHADOW_ABI_H

#include <gelf.h>
#include <stdbool.h>

enum {
    MOST_KEPT = 24,
    NO_REGISTER = UINT16_MAX
};

struct abi {
    uint16_t machine;
    uint8_t word_size;
    uint16_t stack_pointer;
    uint16_t return_address;  /* in a function that was just called; NO_REGISTER: on the stack */
    uint64_t return_mask;     /* the bits of a return address that are an address */
    uint16_t kept[MOST_KEPT]; /* a call preserves these; a 0 ends them */
    uint16_t integer_results[2], float_result;
    uint8_t largest_aggregate_result; /* that comes back in the integer registers, in bytes */
    /* Floating-point results use float_result only if the ELF header has one of these flags. */
    uint32_t hard_float_flags;
    bool has_quad_long_double;
    /* So many registers from `first` on are the halves of those from `whole` on. */
    struct {
        uint16_t first, count, whole;
    } halves;
};

/* NULL if the table has no row for it. */
const struct abi *abi_of(const GElf_Ehdr *header);

size_t abi_kept_count(const struct abi *abi);

/* The register's place in `kept`, or -1. */
int abi_kept_index(const struct abi *abi, unsigned number);

#endif
