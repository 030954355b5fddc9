/* What an RV64GC instruction does to a frame and to the flow of control. */
#ifndef JITSYM_TOOL_SHADOW_RISCV_DECODE_H
#define JITSYM_TOOL_SHADOW_RISCV_DECODE_H

#include <stdint.h>

enum {
    RISCV_ZERO = 0,
    RISCV_RA = 1,
    RISCV_SP = 2,
    RISCV_FP = 8,
    RISCV_F0 = 32
};

enum riscv_effect {
    RISCV_WRITES,   /* `target`, in a way that does not matter; x0 for nothing */
    RISCV_ADDS,     /* target = source + second + immediate */
    RISCV_SAVES,    /* the whole of `second` at source + immediate */
    RISCV_LOADS,    /* the whole of `target` from source + immediate */
    RISCV_BRANCHES, /* by `immediate`, or not */
    RISCV_JUMPS,    /* by `immediate` */
    RISCV_CALLS,    /* with the return address in `target` */
    RISCV_LEAVES,   /* to the address in `source` */
    RISCV_TRAPS
};

/* Registers go by their DWARF numbers. */
struct riscv_instruction {
    enum riscv_effect effect;
    unsigned target, source, second;
    int32_t immediate;
};

static inline unsigned riscv_size(uint32_t word)
{
    return (word & 3) == 3 ? 4 : 2;
}

struct riscv_instruction riscv_decode(uint32_t word);

#endif
