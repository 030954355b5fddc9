/* The guest: its registers and its memory. */
#ifndef RVJIT_MACHINE_H
#define RVJIT_MACHINE_H

#include <stdint.h>

/* Guest addresses are cut to 32 bits, so no access can leave the guest's memory. */
#define MEMORY_SIZE (UINT64_C(1) << 32)

enum {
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

struct machine {
    uint64_t x[REG_COUNT];
    uint64_t pc;
    uint8_t *link; /* the end of the jump that left the last block, if it can be chained */
    uint8_t *memory;
    uint64_t code_start, code_end;
    struct jump_slot jumps[JUMP_SLOTS];
};

/* Loads a static executable and gives it a stack, or exits with a message. */
void machine_load(struct machine *machine, const char *path);

/* The instruction at the address, or exits with a message. */
uint32_t machine_fetch(const struct machine *machine, uint64_t pc);

/* Runs the system call at machine->pc. Returns the guest's exit status, or -1 to go on. */
int machine_ecall(struct machine *machine);

#endif
