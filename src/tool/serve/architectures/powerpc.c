/* PowerPC. The numbers are those of .debug_info; .eh_frame has others for lr, ctr and vectors. */
#include "tool/serve/architectures/rows.h"

/* clang-format off */
static const struct register_feature core = {
    .name = "org.gnu.gdb.power.core",
    BANKS({BANK("r0-31", 0, WORD), .other_names = "gpr0-31", .is_unsigned = true},
          {BANK("pc", UNNUMBERED, WORD), .other_names = "nip", .type = "code_ptr",
           .fallback = FALLBACK_PC},
          {BANK("msr", UNNUMBERED, WORD), .is_unsigned = true},
          {BANK("cr", 64, 4), .is_unsigned = true},
          {BANK("lr", 108, WORD), .type = "code_ptr"},
          {BANK("ctr", 109, WORD), .is_unsigned = true},
          {BANK("xer", 101, 4), .is_unsigned = true})};

static const struct register_feature fpu = {
    .name = "org.gnu.gdb.power.fpu",
    .group = "float",
    BANKS({BANK("f0-31", 32, FLOAT), .other_names = "fpr0-31"},
          {BANK("fpscr", UNNUMBERED, 4)})};

static const struct register_feature altivec = {
    .name = "org.gnu.gdb.power.altivec",
    .group = "vector",
    .types = VECTOR_TYPE("floats", "ieee_single", 4) VECTOR_TYPE("words", "int32", 4)
             VECTOR_TYPE("halves", "int16", 8) VECTOR_TYPE("bytes", "int8", 16)
             UNION_TYPE("vec128", FIELD("uint128", "uint128") FIELD("v4_float", "floats")
                                  FIELD("v4_int32", "words") FIELD("v8_int16", "halves")
                                  FIELD("v16_int8", "bytes")),
    BANKS({BANK("vr0-31", 1124, 16), .other_names = "v0-31", .type = "vec128"},
          {BANK("vscr", 67, 4)},
          {BANK("vrsave", 356, 4)})};

#define POWERPC(size, thread_pointer)                                                              \
    .word_size = (size),                                                                           \
    .register_size = (size),                                                                       \
    .float_size = 8,                                                                               \
    .is_usually_big_endian = true,                                                                 \
    .features = {&core, &fpu, &altivec},                                                           \
    .stack_pointer = "r1",                                                                         \
    .roles = {.frame_pointer = "r31", .return_address = "lr", .flags = "cr", .arguments = "r3-10"},\
    .tls = {.pointer = (thread_pointer), .pointer_bias = 0x7000, .vector_offset = -0x7000 - (size)}

const struct guest_architecture powerpc_rows[] = {
    {POWERPC(4, "r2"),
     .machine = EM_PPC,
     .gdb_name = "powerpc:common",
     .little_endian_triple = "powerpcle-unknown-linux-gnu",
     .big_endian_triple = "powerpc-unknown-linux-gnu",
     .longest_instruction = 4},
    {POWERPC(8, "r13"),
     .machine = EM_PPC64,
     .gdb_name = "powerpc:common64",
     .little_endian_triple = "powerpc64le-unknown-linux-gnu",
     .big_endian_triple = "powerpc64-unknown-linux-gnu",
     .longest_instruction = 8},
    {0}};
/* clang-format on */
