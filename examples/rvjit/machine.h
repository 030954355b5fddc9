/* The guest's state, which generated code reaches through rbx. */
#ifndef RVJIT_MACHINE_H
#define RVJIT_MACHINE_H

#include <jitsym.h>
#include <stdint.h>

enum {
    REG_RA = 1,
    REG_SP = 2,
    REG_A0 = 10,
    REG_A7 = 17,
    REG_COUNT = 32,
    JUMP_SLOTS = 4096,
    EXIT_EMULATOR_ERROR = 125
};

/* Why generated code returned. */
enum stop {
    STOP_JUMP,
    STOP_ECALL,
    STOP_UNKNOWN_INSTRUCTION
};

/* Generated code looks up the targets of indirect jumps here. */
struct jump_slot {
    uint64_t pc;
    const uint8_t *code;
};

/* See chain.h. */
struct chain {
    uint8_t *table; /* NULL: there is no chain */
    struct jitsym_call top, *bottom;
};

struct machine {
    uint64_t x[REG_COUNT];
    uint64_t pc;
    uint8_t *link; /* the end of the jump that left the last block, if it can be chained */
    uint64_t f[REG_COUNT];
    uint32_t float_flags, rounding_mode; /* the two parts of fcsr */
    uint64_t reservation;                /* the address of the last lr; 0: none */

    struct chain chain;
    const char *path;
    uintptr_t memory;   /* the host address of guest address 0 */
    uint8_t *is_mapped; /* for each page */
    uint64_t code_start, code_end, heap_start, heap_end;
    struct jump_slot jumps[JUMP_SLOTS];
};

#endif
