#include "instructions.h"

#include "helpers.h"

#include <stdio.h>
#include <string.h>

const char *const register_names[REG_COUNT] = {
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3",
    "t4",   "t5", "t6", "t7", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7",
    "t8",   "t9", "k0", "k1", "gp", "sp", "s8", "ra", "hi", "lo"};

/* Some opcodes stand for a group, in which another field tells the instructions apart. */
enum {
    SPECIAL = 64,
    REGIMM = 128,
    SPECIAL2 = 192,
    SPECIAL3 = 256,
    SHUFFLES = 320,
    ROTATIONS = 384,
    NOP = 448,
    ROW_COUNT
};

static const struct instruction table[ROW_COUNT] = {
    [NOP] = {"nop", "", NO_EFFECT, {0}},
    [SPECIAL + 0x0f] = {"sync", "", NO_EFFECT, {0}},
    [0x33] = {"pref", "m", NO_EFFECT, {0}},
    [SPECIAL + 0x0c] = {"syscall", "", SYSCALL, {0}},

    [0x09] = {"addiu", "tsi", COMPUTE, {ADD}},
    [0x0a] = {"slti", "tsi", COMPUTE, {LESS}},
    [0x0b] = {"sltiu", "tsi", COMPUTE, {BELOW}},
    [0x0c] = {"andi", "tsu", COMPUTE, {AND}},
    [0x0d] = {"ori", "tsu", COMPUTE, {OR}},
    [0x0e] = {"xori", "tsu", COMPUTE, {XOR}},
    [0x0f] = {"lui", "tU0", COMPUTE, {OR}},
    [SPECIAL + 0x00] = {"sll", "dta", COMPUTE, {SHIFT_LEFT}},
    [SPECIAL + 0x02] = {"srl", "dta", COMPUTE, {SHIFT_RIGHT}},
    [SPECIAL + 0x03] = {"sra", "dta", COMPUTE, {SHIFT_SIGNED}},
    [SPECIAL + 0x04] = {"sllv", "dts", COMPUTE, {SHIFT_LEFT}},
    [SPECIAL + 0x06] = {"srlv", "dts", COMPUTE, {SHIFT_RIGHT}},
    [SPECIAL + 0x07] = {"srav", "dts", COMPUTE, {SHIFT_SIGNED}},
    [ROTATIONS + 0x02] = {"ror", "dta", COMPUTE, {ROTATE}},
    [ROTATIONS + 0x06] = {"rorv", "dts", COMPUTE, {ROTATE}},
    [SPECIAL + 0x10] = {"mfhi", "dH0", COMPUTE, {OR}},
    [SPECIAL + 0x11] = {"mthi", "Hs0", COMPUTE, {OR}},
    [SPECIAL + 0x12] = {"mflo", "dL0", COMPUTE, {OR}},
    [SPECIAL + 0x13] = {"mtlo", "Ls0", COMPUTE, {OR}},
    [SPECIAL + 0x21] = {"addu", "dst", COMPUTE, {ADD}},
    [SPECIAL + 0x23] = {"subu", "dst", COMPUTE, {SUBTRACT}},
    [SPECIAL + 0x24] = {"and", "dst", COMPUTE, {AND}},
    [SPECIAL + 0x25] = {"or", "dst", COMPUTE, {OR}},
    [SPECIAL + 0x26] = {"xor", "dst", COMPUTE, {XOR}},
    [SPECIAL + 0x27] = {"nor", "dst", COMPUTE, {NOR}},
    [SPECIAL + 0x2a] = {"slt", "dst", COMPUTE, {LESS}},
    [SPECIAL + 0x2b] = {"sltu", "dst", COMPUTE, {BELOW}},
    [SPECIAL2 + 0x02] = {"mul", "dst", COMPUTE, {MULTIPLY}},

    [0x20] = {"lb", "tm", LOAD_SIGNED, {.size = 1}},
    [0x21] = {"lh", "tm", LOAD_SIGNED, {.size = 2}},
    [0x23] = {"lw", "tm", LOAD, {.size = 4}},
    [0x24] = {"lbu", "tm", LOAD, {.size = 1}},
    [0x25] = {"lhu", "tm", LOAD, {.size = 2}},
    [0x30] = {"ll", "tm", LOAD, {.size = 4}},
    [0x28] = {"sb", "tm", STORE, {.size = 1}},
    [0x29] = {"sh", "tm", STORE, {.size = 2}},
    [0x2b] = {"sw", "tm", STORE, {.size = 4}},

    [0x02] = {"j", "000j", BRANCH, {EQUAL}},
    [0x03] = {"jal", "R00j", BRANCH, {EQUAL}},
    [0x04] = {"beq", "0stb", BRANCH, {EQUAL}},
    [0x05] = {"bne", "0stb", BRANCH, {UNEQUAL}},
    [0x06] = {"blez", "0s1b", BRANCH, {LESS}},
    [0x07] = {"bgtz", "00sb", BRANCH, {LESS}},
    [SPECIAL + 0x08] = {"jr", "000s", BRANCH, {EQUAL}},
    [SPECIAL + 0x09] = {"jalr", "d00s", BRANCH, {EQUAL}},
    [REGIMM + 0x00] = {"bltz", "0s0b", BRANCH, {LESS}},
    [REGIMM + 0x01] = {"bgez", "0Msb", BRANCH, {LESS}},
    [REGIMM + 0x10] = {"bltzal", "Rs0b", BRANCH, {LESS}},
    [REGIMM + 0x11] = {"bgezal", "RMsb", BRANCH, {LESS}},

    [0x22] = {"lwl", "tm", HELPER, {.helper = helper_load_part}},
    [0x26] = {"lwr", "tm", HELPER, {.helper = helper_load_part}},
    [0x2a] = {"swl", "tm", HELPER, {.helper = helper_store_part}},
    [0x2e] = {"swr", "tm", HELPER, {.helper = helper_store_part}},
    [0x38] = {"sc", "tm", HELPER, {.helper = helper_store_conditional}},
    [SPECIAL + 0x0a] = {"movz", "dst", HELPER, {.helper = helper_move_if}},
    [SPECIAL + 0x0b] = {"movn", "dst", HELPER, {.helper = helper_move_if}},
    [SPECIAL + 0x0d] = {"break", "", HELPER, {.helper = helper_break}},
    [SPECIAL + 0x30] = {"tge", "st", HELPER, {.helper = helper_trap_if}},
    [SPECIAL + 0x31] = {"tgeu", "st", HELPER, {.helper = helper_trap_if}},
    [SPECIAL + 0x32] = {"tlt", "st", HELPER, {.helper = helper_trap_if}},
    [SPECIAL + 0x33] = {"tltu", "st", HELPER, {.helper = helper_trap_if}},
    [SPECIAL + 0x34] = {"teq", "st", HELPER, {.helper = helper_trap_if}},
    [SPECIAL + 0x36] = {"tne", "st", HELPER, {.helper = helper_trap_if}},
    [REGIMM + 0x08] = {"tgei", "si", HELPER, {.helper = helper_trap_if}},
    [REGIMM + 0x09] = {"tgeiu", "si", HELPER, {.helper = helper_trap_if}},
    [REGIMM + 0x0a] = {"tlti", "si", HELPER, {.helper = helper_trap_if}},
    [REGIMM + 0x0b] = {"tltiu", "si", HELPER, {.helper = helper_trap_if}},
    [REGIMM + 0x0c] = {"teqi", "si", HELPER, {.helper = helper_trap_if}},
    [REGIMM + 0x0e] = {"tnei", "si", HELPER, {.helper = helper_trap_if}},
    [SPECIAL + 0x18] = {"mult", "st", HELPER, {.helper = helper_multiply}},
    [SPECIAL + 0x19] = {"multu", "st", HELPER, {.helper = helper_multiply}},
    [SPECIAL + 0x1a] = {"div", "st", HELPER, {.helper = helper_divide}},
    [SPECIAL + 0x1b] = {"divu", "st", HELPER, {.helper = helper_divide}},
    [SPECIAL2 + 0x00] = {"madd", "st", HELPER, {.helper = helper_accumulate}},
    [SPECIAL2 + 0x01] = {"maddu", "st", HELPER, {.helper = helper_accumulate}},
    [SPECIAL2 + 0x04] = {"msub", "st", HELPER, {.helper = helper_accumulate}},
    [SPECIAL2 + 0x05] = {"msubu", "st", HELPER, {.helper = helper_accumulate}},
    [SPECIAL2 + 0x20] = {"clz", "ds", HELPER, {.helper = helper_count_leading}},
    [SPECIAL2 + 0x21] = {"clo", "ds", HELPER, {.helper = helper_count_leading}},
    [SPECIAL3 + 0x00] = {"ext", "tsae", HELPER, {.helper = helper_extract}},
    [SPECIAL3 + 0x04] = {"ins", "tsan", HELPER, {.helper = helper_insert}},
    [SHUFFLES + 0x02] = {"wsbh", "dt", HELPER, {.helper = helper_swap_bytes}},
    [SHUFFLES + 0x10] = {"seb", "dt", HELPER, {.helper = helper_extend_sign}},
    [SHUFFLES + 0x18] = {"seh", "dt", HELPER, {.helper = helper_extend_sign}},
};

static unsigned row_of(uint32_t word)
{
    unsigned function = FUNCTION(word);
    switch (OPCODE(word)) {
    case 0x00: /* A rotation is a right shift with a 1 in the field that the shift does not use. */
        if ((function == 0x02 && RS(word) == 1) || (function == 0x06 && SA(word) == 1))
            return ROTATIONS + function;
        return word ? SPECIAL + function : NOP;
    case 0x01:
        return REGIMM + RT(word);
    case 0x1c:
        return SPECIAL2 + function;
    case 0x1f:
        return function == 0x20 ? SHUFFLES + SA(word) : SPECIAL3 + function;
    default:
        return OPCODE(word);
    }
}

const struct instruction *instruction_decode(uint32_t word)
{
    static const struct instruction unknown = {"unknown", "", HELPER, {.helper = helper_unknown}};
    const struct instruction *row = &table[row_of(word)];
    return row->name ? row : &unknown;
}

int operand_register(char letter, uint32_t word)
{
    static const char letters[] = "stdHLR0";
    const int numbers[] = {RS(word), RT(word), RD(word), REG_HI, REG_LO, REG_RA, REG_ZERO};
    const char *found = strchr(letters, letter);
    return found ? numbers[found - letters] : -1;
}

uint32_t operand_constant(char letter, uint32_t word, uint32_t pc)
{
    const uint32_t slot = pc + 4;
    const uint32_t values['z' + 1] = {
        ['i'] = IMMEDIATE(word),
        ['u'] = word & 0xffff,
        ['U'] = word << 16,
        ['a'] = SA(word),
        ['b'] = slot + IMMEDIATE(word) * 4,
        ['j'] = (slot & 0xf0000000) | (word & 0x03ffffff) * 4, /* so it stays in its mirror */
        ['e'] = RD(word) + 1,
        ['n'] = RD(word) + 1 - SA(word),
        ['1'] = 1,
        ['M'] = UINT32_MAX};
    return values[(unsigned char)letter];
}

void instruction_write(uint32_t word, uint32_t pc, char *text, size_t size)
{
    const struct instruction *instruction = instruction_decode(word);
    char whole[64], *end = stpcpy(whole, instruction->name), separator = ' ';
    for (const char *letter = instruction->operands; *letter; letter++) {
        if (strchr("HLR01M", *letter))
            continue;
        *end++ = separator;
        separator = ',';
        int number = operand_register(*letter, word);
        uint32_t value = operand_constant(*letter, word, pc);
        if (number >= 0)
            end = stpcpy(end, register_names[number]);
        else if (*letter == 'm')
            end += sprintf(end, "%d(%s)", (int16_t)word, register_names[RS(word)]);
        else
            end +=
                sprintf(end, *letter == 'i' ? "%d" : "0x%x", *letter == 'U' ? value >> 16 : value);
    }
    snprintf(text, size, "%s", whole);
}
