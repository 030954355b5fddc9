#include "tool/shadow/riscv_decode.h"

#include <stdbool.h>

typedef struct riscv_instruction instruction;

/* Opcodes, and the width of a whole register. */
enum {
    LOAD = 0x03,
    LOAD_FP = 0x07,
    OP_IMM = 0x13,
    OP_IMM_32 = 0x1b,
    STORE = 0x23,
    STORE_FP = 0x27,
    OP = 0x33,
    LUI = 0x37,
    MADD = 0x43,
    MSUB = 0x47,
    NMSUB = 0x4b,
    NMADD = 0x4f,
    OP_FP = 0x53,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    DOUBLEWORD = 3
};

/* Bits `high` down to `low` of the word, moved so that the lowest is bit `to`. */
static int32_t field(uint32_t word, unsigned high, unsigned low, unsigned to)
{
    return (int32_t)((word >> low & ((UINT32_C(2) << (high - low)) - 1)) << to);
}

static int32_t sign(uint32_t word, unsigned bit, unsigned to)
{
    return word >> bit & 1 ? (int32_t)(UINT32_MAX << to) : 0;
}

static instruction writes(unsigned target)
{
    return (instruction){RISCV_WRITES, .target = target};
}

static instruction adds(unsigned target, unsigned source, unsigned second, int32_t immediate)
{
    return (instruction){RISCV_ADDS, target, source, second, immediate};
}

static instruction decode_wide(uint32_t word)
{
    unsigned opcode = field(word, 6, 0, 0);
    unsigned rd = field(word, 11, 7, 0);
    unsigned rs1 = field(word, 19, 15, 0);
    unsigned rs2 = field(word, 24, 20, 0);
    unsigned funct3 = field(word, 14, 12, 0);
    unsigned bank = opcode == LOAD_FP || opcode == STORE_FP ? RISCV_F0 : 0;
    int32_t immediate = sign(word, 31, 11) | field(word, 30, 20, 0);
    switch (opcode) {
    case LOAD:
    case LOAD_FP:
        return (instruction){funct3 == DOUBLEWORD ? RISCV_LOADS : RISCV_WRITES, bank + rd, rs1, 0,
                             immediate};
    case STORE:
    case STORE_FP:
        return (instruction){funct3 == DOUBLEWORD ? RISCV_SAVES : RISCV_WRITES, 0, rs1, bank + rs2,
                             (immediate & ~0x1f) | (int32_t)rd};
    case OP_IMM:
    case OP_IMM_32:
        return funct3 ? writes(rd) : adds(rd, rs1, 0, immediate);
    case OP:
        return funct3 || word >> 25 ? writes(rd) : adds(rd, rs1, rs2, 0);
    case LUI:
        return adds(rd, 0, 0, (int32_t)(word & ~UINT32_C(0xfff)));
    case BRANCH:
        return (instruction){RISCV_BRANCHES,
                             .immediate = sign(word, 31, 12) | field(word, 7, 7, 11) |
                                          field(word, 30, 25, 5) | field(word, 11, 8, 1)};
    case JAL:
        return (instruction){rd ? RISCV_CALLS : RISCV_JUMPS, rd,
                             .immediate = sign(word, 31, 20) | field(word, 19, 12, 12) |
                                          field(word, 20, 20, 11) | field(word, 30, 21, 1)};
    case JALR:
        return (instruction){rd ? RISCV_CALLS : RISCV_LEAVES, rd, .source = rs1};
    case MADD:
    case MSUB:
    case NMSUB:
    case NMADD:
        return writes(RISCV_F0 + rd);
    case OP_FP:
        /* Comparisons, conversions and moves to an integer, in that order. */
        return writes(
            word >> 27 == 0x14 || word >> 27 == 0x18 || word >> 27 == 0x1c ? rd : RISCV_F0 + rd);
    default:
        return writes(rd);
    }
}

static instruction decode_quadrant_0(uint32_t word, unsigned funct3)
{
    enum {
        ADDI4SPN,
        FLD,
        LW,
        LD
    };
    unsigned rd = 8 + field(word, 4, 2, 0);
    if (!(uint16_t)word)
        return (instruction){.effect = RISCV_TRAPS};
    if (funct3 == ADDI4SPN)
        return adds(rd, RISCV_SP, 0,
                    field(word, 12, 11, 4) | field(word, 10, 7, 6) | field(word, 6, 6, 2) |
                        field(word, 5, 5, 3));
    return writes(funct3 > LD ? RISCV_ZERO : rd + (funct3 == FLD ? RISCV_F0 : 0));
}

static instruction decode_quadrant_1(uint32_t word, unsigned funct3)
{
    enum {
        ADDI,
        ADDIW,
        LI,
        LUI_OR_ADDI16SP,
        ARITHMETIC,
        J
    };
    unsigned rd = field(word, 11, 7, 0);
    int32_t immediate = sign(word, 12, 5) | field(word, 6, 2, 0);
    switch (funct3) {
    case ADDI:
    case ADDIW:
    case LI:
        return adds(rd, funct3 == LI ? RISCV_ZERO : rd, 0, immediate);
    case LUI_OR_ADDI16SP:
        if (rd != RISCV_SP)
            return adds(rd, 0, 0, immediate * 4096);
        return adds(rd, rd, 0,
                    sign(word, 12, 9) | field(word, 6, 6, 4) | field(word, 5, 5, 6) |
                        field(word, 4, 3, 7) | field(word, 2, 2, 5));
    case ARITHMETIC:
        return writes(8 + rd % 8);
    case J:
        return (instruction){RISCV_JUMPS, .immediate = sign(word, 12, 11) | field(word, 11, 11, 4) |
                                                       field(word, 10, 9, 8) |
                                                       field(word, 8, 8, 10) |
                                                       field(word, 7, 7, 6) | field(word, 6, 6, 7) |
                                                       field(word, 5, 3, 1) | field(word, 2, 2, 5)};
    default:
        return (instruction){RISCV_BRANCHES,
                             .immediate = sign(word, 12, 8) | field(word, 11, 10, 3) |
                                          field(word, 6, 5, 6) | field(word, 4, 3, 1) |
                                          field(word, 2, 2, 5)};
    }
}

static instruction decode_quadrant_2(uint32_t word, unsigned funct3)
{
    enum {
        SLLI,
        FLDSP,
        LWSP,
        LDSP,
        MOVE_OR_JUMP,
        FSDSP,
        SWSP,
        SDSP
    };
    unsigned rd = field(word, 11, 7, 0);
    unsigned rs2 = field(word, 6, 2, 0);
    unsigned bank = funct3 == FLDSP || funct3 == FSDSP ? RISCV_F0 : 0;
    bool is_second_form = word >> 12 & 1;
    switch (funct3) {
    case FLDSP:
    case LDSP:
        return (instruction){RISCV_LOADS, bank + rd, RISCV_SP, 0,
                             field(word, 12, 12, 5) | field(word, 6, 5, 3) | field(word, 4, 2, 6)};
    case FSDSP:
    case SDSP:
        return (instruction){RISCV_SAVES, 0, RISCV_SP, bank + rs2,
                             field(word, 12, 10, 3) | field(word, 9, 7, 6)};
    case MOVE_OR_JUMP:
        if (rs2)
            return adds(rd, is_second_form ? rd : RISCV_ZERO, rs2, 0);
        if (!is_second_form)
            return (instruction){RISCV_LEAVES, .source = rd};
        return (instruction){rd ? RISCV_CALLS : RISCV_TRAPS, .target = RISCV_RA};
    default:
        return writes(funct3 == SWSP ? RISCV_ZERO : rd);
    }
}

struct riscv_instruction riscv_decode(uint32_t word)
{
    static instruction (*const quadrants[])(uint32_t, unsigned) = {
        decode_quadrant_0, decode_quadrant_1, decode_quadrant_2};
    return riscv_size(word) == 4 ? decode_wide(word)
                                 : quadrants[word & 3](word, field(word, 15, 13, 0));
}
