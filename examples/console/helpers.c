#include "helpers.h"

#include "memory.h"
#include "symbols.h"

#include <err.h>

/* Where instructions share a helper, one bit of the word tells them apart. */
enum {
    IS_UNSIGNED = 1,        /* multu, maddu, msubu, divu; also in a trap's condition */
    IF_NOT_ZERO = 1,        /* movn */
    COUNTS_ONES = 1,        /* clo */
    SUBTRACTS = 4,          /* msub, msubu */
    EXTENDS_HALF = 1 << 9,  /* seh */
    IS_RIGHT_PART = 1 << 28 /* lwr, swr */
};

static void set_register(struct cpu *cpu, unsigned number, uint32_t value)
{
    if (number != REG_ZERO)
        cpu->r[number] = value;
}

static void set_hi_and_lo(struct cpu *cpu, uint64_t value)
{
    cpu->r[REG_HI] = value >> 32;
    cpu->r[REG_LO] = value;
}

static int64_t widened(uint32_t value, uint32_t word)
{
    return word & IS_UNSIGNED ? (int64_t)value : (int32_t)value;
}

static uint64_t product(const struct cpu *cpu, uint32_t word)
{
    return (uint64_t)widened(cpu->r[RS(word)], word) * widened(cpu->r[RT(word)], word);
}

static uint32_t merged(uint32_t old, uint32_t fresh, uint32_t mask)
{
    return (old & ~mask) | (fresh & mask);
}

void helper_multiply(struct cpu *cpu, uint32_t word)
{
    set_hi_and_lo(cpu, product(cpu, word));
}

void helper_accumulate(struct cpu *cpu, uint32_t word)
{
    uint64_t sum = (uint64_t)cpu->r[REG_HI] << 32 | cpu->r[REG_LO];
    set_hi_and_lo(cpu, word & SUBTRACTS ? sum - product(cpu, word) : sum + product(cpu, word));
}

void helper_divide(struct cpu *cpu, uint32_t word)
{
    int64_t dividend = widened(cpu->r[RS(word)], word), divisor = widened(cpu->r[RT(word)], word);
    if (divisor == 0) /* the result is undefined, and it is no fault */
        divisor = 1;
    cpu->r[REG_LO] = dividend / divisor;
    cpu->r[REG_HI] = dividend % divisor;
}

void helper_move_if(struct cpu *cpu, uint32_t word)
{
    if (!cpu->r[RT(word)] == !(word & IF_NOT_ZERO))
        set_register(cpu, RD(word), cpu->r[RS(word)]);
}

void helper_count_leading(struct cpu *cpu, uint32_t word)
{
    uint32_t bits = word & COUNTS_ONES ? ~cpu->r[RS(word)] : cpu->r[RS(word)];
    set_register(cpu, RD(word), bits ? __builtin_clz(bits) : 32);
}

void helper_extract(struct cpu *cpu, uint32_t word)
{
    set_register(cpu, RT(word), cpu->r[RS(word)] >> SA(word) & UINT32_MAX >> (31 - RD(word)));
}

void helper_insert(struct cpu *cpu, uint32_t word)
{
    uint32_t mask = UINT32_MAX >> (31 - RD(word)) & UINT32_MAX << SA(word);
    set_register(cpu, RT(word), merged(cpu->r[RT(word)], cpu->r[RS(word)] << SA(word), mask));
}

void helper_swap_bytes(struct cpu *cpu, uint32_t word)
{
    set_register(cpu, RD(word), merged(cpu->r[RT(word)] << 8, cpu->r[RT(word)] >> 8, 0x00ff00ff));
}

void helper_extend_sign(struct cpu *cpu, uint32_t word)
{
    uint32_t value = cpu->r[RT(word)];
    set_register(cpu, RD(word), word & EXTENDS_HALF ? (int16_t)value : (int8_t)value);
}

/* An unaligned word is moved in two parts, each of which lies within one aligned word. */
void helper_load_part(struct cpu *cpu, uint32_t word)
{
    uint32_t address = cpu->r[RS(word)] + IMMEDIATE(word), left = address % 4 * 8,
             right = 24 - left;
    uint32_t old = cpu->r[RT(word)], loaded = memory_read_word(cpu, address & ~3U);
    set_register(cpu, RT(word),
                 word & IS_RIGHT_PART ? merged(old, loaded >> right, UINT32_MAX >> right)
                                      : merged(old, loaded << left, UINT32_MAX << left));
}

void helper_store_part(struct cpu *cpu, uint32_t word)
{
    uint32_t address = cpu->r[RS(word)] + IMMEDIATE(word), left = address % 4 * 8,
             right = 24 - left;
    uint32_t old = memory_read_word(cpu, address & ~3U), value = cpu->r[RT(word)];
    memory_write_word(cpu, address & ~3U,
                      word & IS_RIGHT_PART ? merged(old, value << right, UINT32_MAX << right)
                                           : merged(old, value >> left, UINT32_MAX >> left));
}

/* With one processor, it always succeeds. */
void helper_store_conditional(struct cpu *cpu, uint32_t word)
{
    memory_write_word(cpu, cpu->r[RS(word)] + IMMEDIATE(word), cpu->r[RT(word)]);
    set_register(cpu, RT(word), 1);
}

void helper_trap_if(struct cpu *cpu, uint32_t word)
{
    bool has_immediate = OPCODE(word) != 0;
    unsigned condition = (has_immediate ? RT(word) : FUNCTION(word)) % 8;
    int64_t left = widened(cpu->r[RS(word)], condition);
    int64_t right = widened(has_immediate ? IMMEDIATE(word) : cpu->r[RT(word)], condition);
    const bool holds[] = {left >= right, left < right, left == right, left != right};
    if (holds[condition / 2])
        helper_break(cpu, word);
}

void helper_break(struct cpu *cpu, uint32_t word)
{
    if (symbols_debugger_withholds(SIGTRAP))
        longjmp(cpu->restart, 1);
    errx(EXIT_EMULATOR_ERROR, "trap instruction 0x%08x at guest PC 0x%08x", word, cpu->pc);
}

void helper_unknown(struct cpu *cpu, uint32_t word)
{
    if (symbols_debugger_withholds(SIGILL))
        longjmp(cpu->restart, 1);
    errx(EXIT_EMULATOR_ERROR, "unsupported instruction 0x%08x at guest PC 0x%08x", word, cpu->pc);
}
