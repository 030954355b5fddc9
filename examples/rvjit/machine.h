/* The guest's state, which generated code reaches through rbx. */
#ifndef RVJIT_MACHINE_H
#define RVJIT_MACHINE_H

#include <jitsym.h>
#include <stdbool.h>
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
    const char *path, *interpreter;  /* the second is NULL in a static program */
    uint64_t bias, interpreter_bias; /* addresses in memory, less those in the file */
    const char *sysroot;             /* NULL: there is none */
    uintptr_t memory;                /* the host address of guest address 0 */
    uint8_t *pages;                  /* the PAGE_ flags of each */
    uint64_t code_start, code_end;   /* of the program itself; all other code goes by `pages` */
    uint64_t heap_start, heap_end;
    bool has_changed_code; /* so the translations are out of date */
    struct jump_slot jumps[JUMP_SLOTS];
};

#endif
