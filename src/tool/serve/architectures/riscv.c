/* RISC-V. The size of its vector registers varies, so those are listed as the emulator's own. */
#include "tool/serve/architectures/rows.h"

/* clang-format off */
static const struct register_feature cpu = {
    .name = "org.gnu.gdb.riscv.cpu",
    BANKS({BANK("zero", 0, WORD), .other_names = "x0", .fallback = FALLBACK_ZERO},
          {BANK("ra", 1, WORD), .other_names = "x1", .type = "code_ptr"},
          {BANK("sp gp tp", 2, WORD), .other_names = "x2-4", .type = "data_ptr"},
          {BANK("t0-2", 5, WORD), .other_names = "x5-7"},
          {BANK("fp", 8, WORD), .other_names = "x8", .type = "data_ptr"},
          {BANK("s1 a0-7 s2-11 t3-6", 9, WORD), .other_names = "x9-31"},
          {BANK("pc", UNNUMBERED, WORD), .type = "code_ptr", .fallback = FALLBACK_PC})};

static const struct register_feature fpu = {
    .name = "org.gnu.gdb.riscv.fpu",
    BANKS({BANK("ft0-7 fs0-1 fa0-7 fs2-11 ft8-11", 32, FLOAT), .other_names = "f0-31"},
          {BANK("fcsr", 4099, 4)})};

static bool has_single_floats(uint32_t flags)
{
    return (flags & RISCV_FLOATS_MASK) == RISCV_FLOATS_SINGLE;
}

#define RISCV(bits)                                                                                \
    .machine = EM_RISCV,                                                                           \
    .word_size = (bits) / 8,                                                                       \
    .register_size = (bits) / 8,                                                                   \
    .gdb_name = "riscv:rv" #bits,                                                                  \
    .little_endian_triple = "riscv" #bits "-unknown-linux-gnu",                                    \
    .longest_instruction = 4,                                                                      \
    .features = {&cpu, &fpu},                                                                      \
    .stack_pointer = "sp",                                                                         \
    .roles = {.frame_pointer = "fp", .return_address = "ra", .arguments = "a0-7"},                 \
    .tls = {.pointer = "tp", .vector_offset = -2 * (bits) / 8}

const struct guest_architecture riscv_rows[] = {
    {RISCV(32), .float_size = 4, .accepts_flags = has_single_floats},
    {RISCV(32), .float_size = 8},
    {RISCV(64), .float_size = 4, .accepts_flags = has_single_floats},
    {RISCV(64), .float_size = 8},
    {0}};
/* clang-format on */
