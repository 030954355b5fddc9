/* The integer instructions of MIPS32 release 2 that a C compiler uses. */
#ifndef CONSOLE_INSTRUCTIONS_H
#define CONSOLE_INSTRUCTIONS_H

#include "cpu.h"

#include <stddef.h>

/* The fields of an instruction, by their names in the architecture's manual. */
#define OPCODE(word) ((word) >> 26)
#define RS(word) ((word) >> 21 & 31)
#define RT(word) ((word) >> 16 & 31)
#define RD(word) ((word) >> 11 & 31)
#define SA(word) ((word) >> 6 & 31)
#define FUNCTION(word) (63 & (word))
#define IMMEDIATE(word) ((uint32_t)(int16_t)(word))

/* clang-format off */
enum operation {
    ADD, SUBTRACT, MULTIPLY, AND, OR, XOR, NOR, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_SIGNED, ROTATE,
    LESS, BELOW /* unsigned */, EQUAL, UNEQUAL
};
/* clang-format on */

typedef void helper_function(struct cpu *cpu, uint32_t word);

struct instruction {
    const char *name;
    /*
     * A letter each, for the translator and the disassembler.
     *   Registers: s, t, d from those fields; and, not shown, H for HI, L for LO and R for ra.
     *   Constants: i signed, u unsigned, U upper half, a shift amount, b branch target, j jump
     *   target, e and n the width of an extracted and an inserted field; and, not shown, 1 and M
     *   for 1 and -1. 0 is the register zero, not shown. m is the address i(s).
     */
    const char *operands;
    enum {
        NO_EFFECT,
        COMPUTE, /* operands: result, left, right */
        LOAD,
        LOAD_SIGNED,
        STORE,
        BRANCH, /* operands: return address, left, right, target */
        HELPER,
        SYSCALL
    } kind;
    union {
        enum operation operation; /* to compute, or a branch's condition */
        int size;                 /* of a load or store */
        helper_function *helper;
    };
};

extern const char *const register_names[REG_COUNT];

/* An unknown word is an instruction too, whose helper reports it. */
const struct instruction *instruction_decode(uint32_t word);

/* The register that an operand's letter stands for, or -1 if it is a constant. */
int operand_register(char letter, uint32_t word);
uint32_t operand_constant(char letter, uint32_t word, uint32_t pc);

void instruction_write(uint32_t word, uint32_t pc, char *text, size_t size);

#endif
