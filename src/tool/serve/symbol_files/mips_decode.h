/* What a MIPS instruction, up to release 5, does to the integer registers and to the PC. */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_MIPS_DECODE_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_MIPS_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MIPS_ZERO = 0,
    MIPS_S0 = 16,
    MIPS_S7 = 23,
    MIPS_GP = 28,
    MIPS_SP = 29,
    MIPS_FP = 30,
    MIPS_RA = 31,
    MIPS_REGISTER_COUNT = 32,
    MIPS_INSTRUCTION_SIZE = 4
};

enum mips_operation {
    MIPS_UNKNOWN,
    MIPS_COMPUTE,  /* result = something of no interest; the result may be `zero` */
    MIPS_ADD,      /* result = first + second + immediate */
    MIPS_SUBTRACT, /* result = first - second */
    MIPS_OR,       /* result = first | second | immediate */
    MIPS_SHIFT,    /* result = first << immediate */
    MIPS_LOAD,     /* result = `size` bytes at first + immediate */
    MIPS_STORE,    /* `size` bytes at first + immediate = second */
    MIPS_SYSTEM_CALL,
    MIPS_TRAP, /* never goes on to the next instruction */
    /* The rest have a delay slot. */
    MIPS_BRANCH,        /* to `target` */
    MIPS_JUMP_REGISTER, /* to the address in `first` */
    MIPS_CALL
};

struct mips_instruction {
    enum mips_operation operation;
    uint8_t result, first, second, size;
    bool is_conditional;
    bool is_likely; /* the delay slot runs only if the branch is taken */
    int32_t immediate;
    uint64_t target;
};

struct mips_instruction mips_decode(uint32_t word, uint64_t address);

static inline bool mips_has_delay_slot(const struct mips_instruction *instruction)
{
    return instruction->operation >= MIPS_BRANCH;
}

#endif
