/* What an instruction does to the integer registers and to the PC, for processors that decode. */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_INSTRUCTION_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

/* Registers 1 to 31 have their usual numbers. */
enum {
    ZERO_REGISTER = 0, /* reads as 0 and ignores writes, so it also stands for no operand */
    POWERPC_R0 = 32,
    POWERPC_LR = 33,
    REGISTER_COUNT = 34,
    INSTRUCTION_SIZE = 4
};

enum operation {
    OP_UNKNOWN,
    OP_COMPUTE,  /* result = something of no interest */
    OP_ADD,      /* result = first + second + immediate */
    OP_SUBTRACT, /* result = first - second + immediate */
    OP_OR,       /* result = first | second | immediate */
    OP_SHIFT,    /* result = first << immediate */
    OP_LOAD,     /* result = `size` bytes at first + index + immediate */
    OP_STORE,    /* `size` bytes at first + index + immediate = second */
    OP_SYSTEM_CALL,
    OP_TRAP, /* never goes on to the next instruction */
    /* The rest are transfers. */
    OP_BRANCH,        /* to `target` */
    OP_JUMP_REGISTER, /* to the address in `first` */
    OP_CALL
};

struct instruction {
    enum operation operation;
    uint8_t result, first, second, index, size;
    uint8_t more_registers; /* a load or a store also moves so many of those that follow */
    bool updates_first;     /* a load or a store leaves its address there */
    bool is_conditional;
    bool is_likely; /* the delay slot runs only if the branch is taken */
    int32_t immediate;
    uint64_t target;
};

static inline bool is_transfer(const struct instruction *instruction)
{
    return instruction->operation >= OP_BRANCH;
}

/* A processor, and the way in which its functions call each other. */
struct convention {
    struct instruction (*decode)(uint32_t word, uint64_t address);
    uint8_t stack_pointer, frame_pointer, link; /* a call leaves the return address in `link` */
    uint8_t links_dwarf_number;
    uint64_t preserved;  /* a bit for each register that a callee gives back, and for `link` */
    uint8_t delay_slots; /* how many instructions after a transfer run before it takes effect */
    uint16_t red_zone;   /* so many bytes below the stack pointer are safe from interrupts */
    bool has_back_chain; /* each frame begins with its caller's stack pointer */
    bool extends_signs;  /* of the 32-bit values in 64-bit registers */
};

/* MIPS is understood up to release 5. */
extern const struct convention mips_convention, powerpc32_convention, powerpc64_convention;

/* For the decoders. */

static inline struct instruction arithmetic(enum operation operation, uint8_t result, uint8_t first,
                                            uint8_t second, int32_t immediate)
{
    return (struct instruction){.operation = operation,
                                .result = result,
                                .first = first,
                                .second = second,
                                .immediate = immediate};
}

static inline struct instruction computes(uint8_t result)
{
    return arithmetic(OP_COMPUTE, result, 0, 0, 0);
}

#endif
