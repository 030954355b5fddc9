/* The fields of a RISC-V instruction, named as in the specification. */
#ifndef RVJIT_INSTRUCTION_H
#define RVJIT_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

enum opcode {
    LOAD = 0x03,
    LOAD_FP = 0x07,
    MISC_MEM = 0x0f,
    OP_IMM = 0x13,
    AUIPC = 0x17,
    OP_IMM_32 = 0x1b,
    STORE = 0x23,
    STORE_FP = 0x27,
    AMO = 0x2f,
    OP = 0x33,
    LUI = 0x37,
    OP_32 = 0x3b,
    MADD = 0x43,
    MSUB = 0x47,
    NMSUB = 0x4b,
    NMADD = 0x4f,
    OP_FP = 0x53,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    SYSTEM = 0x73
};

enum {
    ECALL = SYSTEM,
    EBREAK = 1 << 20 | SYSTEM
};

/* funct3 of loads, stores and atomic operations. */
enum {
    WIDTH_32 = 2,
    WIDTH_64 = 3
};

static inline unsigned instruction_size(uint32_t word)
{
    return (word & 3) == 3 ? 4 : 2;
}

static inline uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & ((1U << (high - low + 1)) - 1);
}

static inline unsigned rd(uint32_t word)
{
    return bits(word, 11, 7);
}

static inline unsigned funct3(uint32_t word)
{
    return bits(word, 14, 12);
}

static inline unsigned rs1(uint32_t word)
{
    return bits(word, 19, 15);
}

static inline unsigned rs2(uint32_t word)
{
    return bits(word, 24, 20);
}

/* An immediate's top bit is always the word's. */
static inline int32_t top_bit_from(uint32_t word, unsigned position)
{
    return word >> 31 ? (int32_t)(~0U << position) : 0;
}

static inline int32_t i_immediate(uint32_t word)
{
    return top_bit_from(word, 11) | (int32_t)bits(word, 30, 20);
}

static inline int32_t s_immediate(uint32_t word)
{
    return top_bit_from(word, 11) | (int32_t)(bits(word, 30, 25) << 5 | bits(word, 11, 7));
}

static inline int32_t b_immediate(uint32_t word)
{
    return top_bit_from(word, 12) |
           (int32_t)(bits(word, 7, 7) << 11 | bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1);
}

static inline int32_t j_immediate(uint32_t word)
{
    return top_bit_from(word, 20) |
           (int32_t)(bits(word, 19, 12) << 12 | bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1);
}

/* The next two take a jal or a jalr. By the ABI, the return address is in x1. */
static inline bool is_call(uint32_t word)
{
    return rd(word) == 1;
}

static inline bool is_return(uint32_t word)
{
    return bits(word, 6, 0) == JALR && !rd(word) && rs1(word) == 1;
}

#endif
