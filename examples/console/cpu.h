/* The guest's processor. Generated code keeps this struct's address in a host register. */
#ifndef CONSOLE_CPU_H
#define CONSOLE_CPU_H

#include <jitsym.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

enum {
    REG_ZERO = 0,
    REG_V0 = 2,
    REG_A0 = 4,
    REG_A3 = 7,
    REG_SP = 29,
    REG_RA = 31,
    REG_HI = 32, /* HI and LO hold the results of multiplication and division */
    REG_LO = 33,
    REG_COUNT = 34,
    EXIT_EMULATOR_ERROR = 125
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
    void *stack;     /* on which blocks must run; NULL: the thread's own */
    uint32_t old_sp; /* before an instruction that may give the guest another stack */
};

struct cpu {
    uint32_t r[REG_COUNT];
    uint32_t pc; /* right between blocks and in helpers */

    /* What a branch has decided, since its delay slot may change the registers that it read. */
    uint32_t branch_is_taken, branch_target;

    /* Why generated code returned. */
    uint32_t calls_bios;
    volatile sig_atomic_t is_interrupted; /* by the timer, or by a debugger that has come */
    volatile sig_atomic_t timer_has_ticked;
    const uint8_t *unlinked_jump; /* left the last block, and always goes to the same PC */

    uint8_t *memory;        /* the host address of physical address 0 */
    uint32_t *page_offsets; /* the MMU adds these to virtual addresses; NULL: there is none */

    uint32_t called_pc; /* of the last call, so a function starts there */
    struct chain chain;

    jmp_buf restart; /* abandons an instruction, and goes on from the PC above */
};

#endif
