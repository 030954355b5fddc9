/* Runs each of the console's instructions on awkward values, and prints a checksum for each. */
#include "bios.h"

static const uint32_t values[] = {0,          1,          2,      3,          31,
                                  33,         0x80,       0x8000, 0x12345678, 0x7fffffff,
                                  0x80000000, 0xfedcba98, -0x100, -2,         -1};
enum {
    VALUE_COUNT = sizeof values / sizeof *values
};

/* The code has the inputs %1 and %2, the result %0, and eight bytes of memory at %3. */
#define CHECK(name, code)                                                                          \
    static uint32_t run_##name(uint32_t left, uint32_t right, uint32_t *memory)                    \
    {                                                                                              \
        uint32_t result = 0xa5c3e187;                                                              \
        __asm__ volatile(".set push; .set noreorder; " code "; .set pop"                           \
                         : "+&r"(result), "+&r"(left), "+&r"(right), "+&r"(memory)                 \
                         :                                                                         \
                         : "hi", "lo", "$8", "$31", "memory");                                     \
        return result;                                                                             \
    }

#define MIX_HI_LO "; mfhi %0; mflo $8; ror $8, 7; xor %0, $8"
#define UNALIGNED "andi $8, %2, 3; addu $8, %3; "
/* The delay slot runs either way, and changes what the branch has looked at. */
#define SLOT ", 1f; not %1, %1; addiu %1, 5; 1: move %0, %1"

/* clang-format off */
#define WITH_REGISTERS(X, name) X(name, #name " %0, %1, %2")
#define WITH_CONSTANT(X, name, constant) X(name, #name " %0, %1, " #constant)
#define WITH_ONE(X, name) X(name, #name " %0, %1")
#define WITH_HI_LO(X, name) X(name, "mthi %2; mtlo %0; " #name " %1, %2" MIX_HI_LO)
#define DIVISION(X, name) X(name, "beqz %2, 1f; nop; " #name " $0, %1, %2" MIX_HI_LO "; 1:")
#define ACCESS(X, name, offset) X(name, #name " %0, " #offset "(%3)")
#define PART(X, name) X(name, UNALIGNED #name " %0, 1($8)")

#define ALL_CHECKS(X)                                                                              \
    WITH_REGISTERS(X, addu) WITH_REGISTERS(X, subu) WITH_REGISTERS(X, and) WITH_REGISTERS(X, or)   \
    WITH_REGISTERS(X, xor) WITH_REGISTERS(X, nor) WITH_REGISTERS(X, slt) WITH_REGISTERS(X, sltu)   \
    WITH_REGISTERS(X, mul) WITH_REGISTERS(X, sllv) WITH_REGISTERS(X, srlv) WITH_REGISTERS(X, srav) \
    WITH_REGISTERS(X, rorv) WITH_REGISTERS(X, movz) WITH_REGISTERS(X, movn)                        \
    WITH_CONSTANT(X, addiu, -3) WITH_CONSTANT(X, slti, -2) WITH_CONSTANT(X, sltiu, -2)             \
    WITH_CONSTANT(X, andi, 0x8421) WITH_CONSTANT(X, ori, 0x8421) WITH_CONSTANT(X, xori, 0x8421)    \
    WITH_CONSTANT(X, sll, 5) WITH_CONSTANT(X, srl, 5) WITH_CONSTANT(X, sra, 5)                     \
    WITH_CONSTANT(X, ror, 5) X(lui, "lui %0, 0x8421")                                              \
    WITH_ONE(X, clz) WITH_ONE(X, clo) WITH_ONE(X, wsbh) WITH_ONE(X, seb) WITH_ONE(X, seh)          \
    X(ext, "ext %0, %1, 3, 13") X(ext_all, "ext %0, %1, 0, 32")                                    \
    X(ins, "ins %0, %1, 3, 13") X(ins_top, "ins %0, %1, 31, 1")                                    \
    WITH_HI_LO(X, mult) WITH_HI_LO(X, multu) WITH_HI_LO(X, madd) WITH_HI_LO(X, maddu)              \
    WITH_HI_LO(X, msub) WITH_HI_LO(X, msubu) DIVISION(X, div) DIVISION(X, divu)                    \
    ACCESS(X, lb, 3) ACCESS(X, lbu, 3) ACCESS(X, lh, 2) ACCESS(X, lhu, 2) ACCESS(X, lw, 4)         \
    ACCESS(X, sb, 1) ACCESS(X, sh, 2) ACCESS(X, sw, 4)                                             \
    PART(X, lwl) PART(X, lwr) PART(X, swl) PART(X, swr)                                            \
    X(atomic, "pref 0, 0(%3); 1: ll %0, 0(%3); addu %0, %2; sc %0, 0(%3); beqz %0, 1b; sync")      \
    X(beq, "beq %1, %2" SLOT) X(bne, "bne %1, %2" SLOT) X(blez, "blez %1" SLOT)                    \
    X(bgtz, "bgtz %1" SLOT) X(bltz, "bltz %1" SLOT) X(bgez, "bgez %1" SLOT)                        \
    X(bltzal, "bltzal %1" SLOT "; addu %0, $31") X(bgezal, "bgezal %1" SLOT "; addu %0, $31")      \
    X(jalr, "la $8, 1f; jalr %2, $8; move $8, %2; nop; 1: move %0, $8")                            \
    X(helper_in_slot, "addu %1, %2; bltz %1, 1f; clz %0, %1; not %0, %0; 1:")                      \
    X(zero, "addu $0, %1, %2; lw $0, 0(%3); clz $0, %1; addu %0, $0, %1")                          \
    X(long_block, ".rept 100; addu %0, %1; ror %1, 1; .endr")
/* clang-format on */

ALL_CHECKS(CHECK)

#define ROW(name, code) {#name, run_##name},
static const struct check {
    const char *name;
    uint32_t (*run)(uint32_t left, uint32_t right, uint32_t *memory);
} checks[] = {ALL_CHECKS(ROW)};

int main(int argument_count, char **arguments)
{
    (void)argument_count, (void)arguments;
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        uint32_t sum = 0;
        for (int pair = 0; pair < VALUE_COUNT * VALUE_COUNT; pair++) {
            uint32_t left = values[pair / VALUE_COUNT], right = values[pair % VALUE_COUNT];
            uint32_t memory[] = {left, ~right};
            uint32_t result = checks[i].run(left, right, memory);
            sum = (sum + (sum >> 15)) * 16777619 + result + 3 * memory[0] + 5 * memory[1];
        }
        report(checks[i].name, sum);
    }
    return 0;
}
