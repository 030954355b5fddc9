/* MIPS. The ELF class gives the size of a pointer, and e_flags that of a register. */
#include "tool/serve/architectures/rows.h"

#include <limits.h>

/* An instruction's opcode and its fields, from "MIPS32 Architecture for Programmers", volume II. */
enum {
    INSTRUCTION_SIZE = 4,
    OPCODE_SHIFT = 26,
    RS_SHIFT = 21,
    RT_SHIFT = 16,
    REGISTER_MASK = 0x1f,
    FUNCTION_MASK = 0x3f,

    SPECIAL = 0,
    REGIMM = 1,
    J = 2, /* JAL, BEQ, BNE and BLEZ lie between this and the next */
    BGTZ = 7,
    COP0 = 16,
    COP2 = 18,
    BEQL = 20,
    BGTZL = 23,
    JALX = 29,

    SPECIAL_JR = 8,
    SPECIAL_JALR = 9,
    REGIMM_NOT_A_BRANCH = 0x0c, /* bits of rt that only the traps and SYNCI have */
    COP_BRANCH = 8
};

static bool has_delay_slot(uint32_t instruction)
{
    uint32_t opcode = instruction >> OPCODE_SHIFT;
    uint32_t function = instruction & FUNCTION_MASK;
    if (opcode == SPECIAL)
        return function == SPECIAL_JR || function == SPECIAL_JALR;
    if (opcode == REGIMM)
        return !(instruction >> RT_SHIFT & REGIMM_NOT_A_BRANCH);
    if (opcode >= COP0 && opcode <= COP2)
        return (instruction >> RS_SHIFT & REGISTER_MASK) == COP_BRANCH;
    return (opcode >= J && opcode <= BGTZ) || (opcode >= BEQL && opcode <= BGTZL) || opcode == JALX;
}

static size_t delayed_branch_size(const unsigned char *code, bool is_big_endian)
{
    uint32_t instruction = 0;
    for (size_t i = 0; i < INSTRUCTION_SIZE; i++)
        instruction = instruction << CHAR_BIT | code[is_big_endian ? i : INSTRUCTION_SIZE - 1 - i];
    return has_delay_slot(instruction) ? INSTRUCTION_SIZE : 0;
}

/* gdb takes the size of a register from the file's instruction set, whatever its ABI. */
static bool has_wide_registers(uint32_t flags)
{
    uint32_t set = flags & EF_MIPS_ARCH;
    return (flags & EF_MIPS_ABI2) || set == EF_MIPS_ARCH_3 || set == EF_MIPS_ARCH_4 ||
           set == EF_MIPS_ARCH_5 || set == EF_MIPS_ARCH_64 || set == EF_MIPS_ARCH_64R2;
}

/* clang-format off */
static const struct register_feature cpu = {
    .name = "org.gnu.gdb.mips.cpu",
    BANKS({BANK("r0", 0, WORD), .other_names = "zero", .fallback = FALLBACK_ZERO},
          {BANK("r1-31", 1, WORD), .other_names = "at v0-1 a0-3 t0-7 s0-7 t8-9 k0-1 gp sp fp ra"},
          {BANK("hi lo", 64, WORD)},
          {BANK("pc", UNNUMBERED, WORD), .fallback = FALLBACK_PC})};

static const struct register_feature cp0 = {
    .name = "org.gnu.gdb.mips.cp0",
    BANKS({BANK("status badvaddr cause", UNNUMBERED, WORD), .other_names = "sr bad"})};

/* gdb steps MIPS by working out where each branch goes, so for those on floats it needs fcsr. */
static const struct register_feature fpu = {
    .name = "org.gnu.gdb.mips.fpu",
    .group = "float",
    BANKS({BANK("f0-31", 32, FLOAT)},
          {BANK("fcsr fir", UNNUMBERED, WORD), .other_names = "fcr31 fcr0"})};

static const struct register_feature thread = {
    .name = THREAD_FEATURE,
    BANKS({BANK("userlocal", UNNUMBERED, WORD), .other_names = "tls"})};

#define MIPS(pointer_size, size, name, abi)                                                        \
    .machine = EM_MIPS,                                                                            \
    .word_size = (pointer_size),                                                                   \
    .register_size = (size),                                                                       \
    .float_size = (size),                                                                          \
    .gdb_name = "mips",                                                                            \
    .little_endian_triple = name "el-unknown-linux-" abi,                                          \
    .big_endian_triple = name "-unknown-linux-" abi,                                               \
    .is_usually_big_endian = true,                                                                 \
    .longest_instruction = INSTRUCTION_SIZE,                                                       \
    .delayed_branch_size = delayed_branch_size,                                                    \
    .features = {&cpu, &cp0, &fpu, &thread},                                                       \
    .stack_pointer = "r29",                                                                        \
    .roles = {.frame_pointer = "r30", .return_address = "r31", .arguments = "r4-7"},               \
    .tls = {.pointer = "userlocal", .pointer_bias = 0x7000,                                        \
            .vector_offset = -0x7000 - 2 * (pointer_size)}

const struct guest_architecture mips_rows[] = {
    {MIPS(4, 8, "mips64", "gnuabin32"), .accepts_flags = has_wide_registers},
    {MIPS(4, 4, "mips", "gnu")},
    {MIPS(8, 8, "mips64", "gnuabi64")},
    {0}};
/* clang-format on */
