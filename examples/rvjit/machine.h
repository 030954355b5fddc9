/* The guest's state, which generated code reaches through a host register. */
#ifndef RVJIT_MACHINE_H
#define RVJIT_MACHINE_H

#include "host.h"

#include <stddef.h>

enum {
    REG_RA = 1,
    REG_SP = 2,
    REG_T1 = 6,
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

/* See chain.h. A node stands for a guest call that is under way. */
struct chain_node {
    struct jitsym_call call;
    uint32_t sp, return_pc;  /* sp is 0 once the call has returned */
    uint32_t next_return_pc; /* the next node's, which shows whether that is still the same call */
    uint32_t has_switched;   /* the callee has moved to another stack */
};

struct chain {
    uint8_t *table; /* NULL: there is no chain */
    struct chain_node *head, *bottom;
    void *stack;    /* on which blocks must run; NULL: the thread's own */
    uint64_t saved; /* what the chain's code needs again within one guest instruction */
};

struct machine {
    uint64_t x[REG_COUNT];
    uint64_t pc;
    uint8_t *link; /* the jump that left the last block, if it can be chained */
    uint64_t f[REG_COUNT];
    uint32_t float_flags, rounding_mode; /* the two parts of fcsr */
    uint64_t reservation;                /* the address of the last lr; 0: none */
    uint64_t called_pc;                  /* of the last call that left generated code */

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

#define MACHINE_FIELD(member) in_memory(MACHINE, offsetof(struct machine, member))

#endif
