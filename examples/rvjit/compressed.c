#include "compressed.h"

#include "instruction.h"
#include "machine.h"

enum {
    SHIFT_LEFT = 1,
    SHIFT_RIGHT = 5,
    AND = 7,
    ALTERNATE = 0x20 /* funct7 of sub and sra */
};

static uint32_t i_type(enum opcode opcode, unsigned function, unsigned to, unsigned from,
                       uint32_t immediate)
{
    return immediate << 20 | from << 15 | function << 12 | to << 7 | opcode;
}

static uint32_t r_type(enum opcode opcode, unsigned function, unsigned funct7, unsigned to,
                       unsigned first, unsigned second)
{
    return i_type(opcode, function, to, first, funct7 << 5 | second);
}

static uint32_t s_type(enum opcode opcode, unsigned width, unsigned from, unsigned base,
                       uint32_t offset)
{
    return r_type(opcode, width, offset >> 5, offset & 31, base, from);
}

/* Bits `high` to `low`, moved so that they start at bit `to`. */
static uint32_t moved(uint16_t half, unsigned high, unsigned low, unsigned to)
{
    return bits(half, high, low) << to;
}

/* A signed immediate's top bit is always bit 12. */
static uint32_t sign_from(uint16_t half, unsigned position)
{
    return bits(half, 12, 12) ? ~0U << position : 0;
}

static uint32_t small_immediate(uint16_t half)
{
    return sign_from(half, 5) | bits(half, 6, 2);
}

/* A field of three bits names one of x8 to x15. */
static unsigned short_register(uint16_t half, unsigned low)
{
    return 8 + bits(half, low + 2, low);
}

static uint32_t expand_access(uint16_t half)
{
    unsigned base = short_register(half, 7);
    unsigned value = short_register(half, 2);
    uint32_t offset_64 = moved(half, 12, 10, 3) | moved(half, 6, 5, 6);
    uint32_t offset_32 = moved(half, 12, 10, 3) | moved(half, 6, 6, 2) | moved(half, 5, 5, 6);
    uint32_t on_stack = moved(half, 12, 11, 4) | moved(half, 10, 7, 6) | moved(half, 6, 6, 2) |
                        moved(half, 5, 5, 3);
    const uint32_t by_funct3[] = {
        on_stack ? i_type(OP_IMM, 0, value, REG_SP, on_stack) : 0, /* c.addi4spn */
        i_type(LOAD_FP, WIDTH_64, value, base, offset_64),
        i_type(LOAD, WIDTH_32, value, base, offset_32),
        i_type(LOAD, WIDTH_64, value, base, offset_64),
        0,
        s_type(STORE_FP, WIDTH_64, value, base, offset_64),
        s_type(STORE, WIDTH_32, value, base, offset_32),
        s_type(STORE, WIDTH_64, value, base, offset_64),
    };
    return by_funct3[bits(half, 15, 13)];
}

static uint32_t expand_arithmetic(uint16_t half)
{
    unsigned to = short_register(half, 7);
    unsigned other = short_register(half, 2);
    uint32_t shift = small_immediate(half) & 63;
    const uint32_t on_registers[8] = {
        r_type(OP, 0, ALTERNATE, to, to, other),    /* sub */
        r_type(OP, 4, 0, to, to, other),            /* xor */
        r_type(OP, 6, 0, to, to, other),            /* or */
        r_type(OP, AND, 0, to, to, other),          /* and */
        r_type(OP_32, 0, ALTERNATE, to, to, other), /* subw */
        r_type(OP_32, 0, 0, to, to, other),         /* addw */
    };
    const uint32_t by_funct2[] = {
        i_type(OP_IMM, SHIFT_RIGHT, to, to, shift),
        i_type(OP_IMM, SHIFT_RIGHT, to, to, ALTERNATE << 5 | shift),
        i_type(OP_IMM, AND, to, to, small_immediate(half)),
        on_registers[moved(half, 12, 12, 2) | bits(half, 6, 5)],
    };
    return by_funct2[bits(half, 11, 10)];
}

/* c.lui, or for the stack pointer c.addi16sp. */
static uint32_t expand_large_immediate(uint16_t half)
{
    uint32_t step = sign_from(half, 9) | moved(half, 6, 6, 4) | moved(half, 5, 5, 6) |
                    moved(half, 4, 3, 7) | moved(half, 2, 2, 5);
    if (!step)
        return 0;
    return rd(half) == REG_SP ? i_type(OP_IMM, 0, REG_SP, REG_SP, step)
                              : small_immediate(half) << 12 | rd(half) << 7 | LUI;
}

static uint32_t expand_jump(uint16_t half)
{
    uint32_t distance = sign_from(half, 11) | moved(half, 11, 11, 4) | moved(half, 10, 9, 8) |
                        moved(half, 8, 8, 10) | moved(half, 7, 7, 6) | moved(half, 6, 6, 7) |
                        moved(half, 5, 3, 1) | moved(half, 2, 2, 5);
    return bits(distance, 20, 20) << 31 | bits(distance, 10, 1) << 21 |
           bits(distance, 11, 11) << 20 | bits(distance, 19, 12) << 12 | JAL;
}

/* c.beqz and c.bnez. */
static uint32_t expand_branch(uint16_t half)
{
    uint32_t distance = sign_from(half, 8) | moved(half, 11, 10, 3) | moved(half, 6, 5, 6) |
                        moved(half, 4, 3, 1) | moved(half, 2, 2, 5);
    return r_type(BRANCH, bits(half, 13, 13), bits(distance, 12, 12) << 6 | bits(distance, 10, 5),
                  bits(distance, 4, 1) << 1 | bits(distance, 11, 11), short_register(half, 7), 0);
}

static uint32_t expand_immediate_or_jump(uint16_t half)
{
    const uint32_t by_funct3[] = {
        i_type(OP_IMM, 0, rd(half), rd(half), small_immediate(half)),
        rd(half) ? i_type(OP_IMM_32, 0, rd(half), rd(half), small_immediate(half)) : 0,
        i_type(OP_IMM, 0, rd(half), 0, small_immediate(half)), /* c.li */
        expand_large_immediate(half),
        expand_arithmetic(half),
        expand_jump(half),
        expand_branch(half),
        expand_branch(half),
    };
    return by_funct3[bits(half, 15, 13)];
}

/* c.mv and c.add; without a second register, c.jr and c.jalr; without either, c.ebreak. */
static uint32_t expand_register_pair(uint16_t half)
{
    bool is_second_kind = bits(half, 12, 12);
    unsigned other = bits(half, 6, 2);
    if (other)
        return r_type(OP, 0, 0, rd(half), is_second_kind ? rd(half) : 0, other);
    if (rd(half))
        return i_type(JALR, 0, is_second_kind ? REG_RA : 0, rd(half), 0);
    return is_second_kind ? EBREAK : 0;
}

static uint32_t expand_stack_access(uint16_t half)
{
    unsigned from = bits(half, 6, 2);
    uint32_t load_64 = moved(half, 12, 12, 5) | moved(half, 6, 5, 3) | moved(half, 4, 2, 6);
    uint32_t load_32 = moved(half, 12, 12, 5) | moved(half, 6, 4, 2) | moved(half, 3, 2, 6);
    uint32_t store_64 = moved(half, 12, 10, 3) | moved(half, 9, 7, 6);
    uint32_t store_32 = moved(half, 12, 9, 2) | moved(half, 8, 7, 6);
    const uint32_t by_funct3[] = {
        i_type(OP_IMM, SHIFT_LEFT, rd(half), rd(half), small_immediate(half) & 63),
        i_type(LOAD_FP, WIDTH_64, rd(half), REG_SP, load_64),
        rd(half) ? i_type(LOAD, WIDTH_32, rd(half), REG_SP, load_32) : 0,
        rd(half) ? i_type(LOAD, WIDTH_64, rd(half), REG_SP, load_64) : 0,
        expand_register_pair(half),
        s_type(STORE_FP, WIDTH_64, from, REG_SP, store_64),
        s_type(STORE, WIDTH_32, from, REG_SP, store_32),
        s_type(STORE, WIDTH_64, from, REG_SP, store_64),
    };
    return by_funct3[bits(half, 15, 13)];
}

uint32_t compressed_expand(uint16_t half)
{
    if (bits(half, 1, 0) == 0)
        return expand_access(half);
    return bits(half, 1, 0) == 1 ? expand_immediate_or_jump(half) : expand_stack_access(half);
}
