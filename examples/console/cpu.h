/* The guest's processor. Generated code keeps this struct's address in a host register. */
#ifndef CONSOLE_CPU_H
#define CONSOLE_CPU_H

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

    jmp_buf restart; /* abandons an instruction, and goes on from the PC above */
};

#endif
