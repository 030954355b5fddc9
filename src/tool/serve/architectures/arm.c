/* AArch64, and 32-bit ARM with Thumb. */
#include "tool/serve/architectures/rows.h"

/* clang-format off */
static const struct register_feature aarch64_core = {
    .name = "org.gnu.gdb.aarch64.core",
    BANKS({BANK("x0-28", 0, 8), .other_names = "r0-28"},
          {BANK("x29-30", 29, 8), .other_names = "fp lr"},
          {BANK("sp", 31, 8), .other_names = "x31", .type = "data_ptr"},
          {BANK("pc", 32, 8), .type = "code_ptr", .fallback = FALLBACK_PC},
          {BANK("cpsr", UNNUMBERED, 4), .other_names = "pstate"})};

/* Lanes of one width, as in gdb's own `$v0.d.f[1]`. */
#define INTEGER_LANES(id, bits, count)                                                             \
    VECTOR_TYPE(id "u", "uint" #bits, count) VECTOR_TYPE(id "s", "int" #bits, count)
#define INTEGER_FIELDS(id) FIELD("u", id "u") FIELD("s", id "s")

static const struct register_feature aarch64_fpu = {
    .name = "org.gnu.gdb.aarch64.fpu",
    .types = VECTOR_TYPE("df", "ieee_double", 2) VECTOR_TYPE("sf", "ieee_single", 4)
             INTEGER_LANES("d", 64, 2) UNION_TYPE("d", FIELD("f", "df") INTEGER_FIELDS("d"))
             INTEGER_LANES("s", 32, 4) UNION_TYPE("s", FIELD("f", "sf") INTEGER_FIELDS("s"))
             INTEGER_LANES("h", 16, 8) UNION_TYPE("h", INTEGER_FIELDS("h"))
             INTEGER_LANES("b", 8, 16) UNION_TYPE("b", INTEGER_FIELDS("b"))
             INTEGER_LANES("q", 128, 1) UNION_TYPE("q", INTEGER_FIELDS("q"))
             UNION_TYPE("lanes", FIELD("d", "d") FIELD("s", "s") FIELD("h", "h") FIELD("b", "b")
                                 FIELD("q", "q")),
    BANKS({BANK("v0-31", 64, 16), .other_names = "q0-31", .type = "lanes"},
          {BANK("fpsr fpcr", UNNUMBERED, 4)})};

static const struct register_feature aarch64_tls = {
    .name = "org.gnu.gdb.aarch64.tls",
    BANKS({BANK("tpidr", 36, 8), .other_names = "tpidr_el0", .type = "data_ptr"})};

static const struct register_feature arm_core = {
    .name = "org.gnu.gdb.arm.core",
    BANKS({BANK("r0-8", 0, 4), .is_unsigned = true},
          {BANK("r9-12", 9, 4), .other_names = "sb sl fp ip", .is_unsigned = true},
          {BANK("sp", 13, 4), .other_names = "r13", .type = "data_ptr"},
          {BANK("lr", 14, 4), .other_names = "r14"},
          {BANK("pc", 15, 4), .other_names = "r15", .type = "code_ptr", .fallback = FALLBACK_PC},
          {BANK("cpsr", UNNUMBERED, 4), .fallback = FALLBACK_ARM_MODE})};

/* gdb makes s0 to s31 from these. */
static const struct register_feature arm_vfp = {
    .name = "org.gnu.gdb.arm.vfp",
    .group = "float",
    .types = VECTOR_TYPE("bytes", "uint8", 8) VECTOR_TYPE("halves", "uint16", 4)
             VECTOR_TYPE("words", "uint32", 2) VECTOR_TYPE("floats", "ieee_single", 2)
             UNION_TYPE("lanes", FIELD("u8", "bytes") FIELD("u16", "halves") FIELD("u32", "words")
                                 FIELD("u64", "uint64") FIELD("f32", "floats")
                                 FIELD("f64", "ieee_double")),
    BANKS({BANK("d0-31", 256, 8), .type = "lanes"},
          {BANK("fpscr", UNNUMBERED, 4)})};

/* It has no registers, but has gdb make q0 to q15 too. */
static const struct register_feature arm_neon = {.name = "org.gnu.gdb.arm.neon"};

static const struct register_feature arm_tls = {
    .name = "org.gnu.gdb.arm.tls",
    BANKS({BANK("tpidruro", 320, 4), .other_names = "tls", .type = "data_ptr"})};

const struct guest_architecture arm_rows[] = {
    {.machine = EM_AARCH64,
     .word_size = 8,
     .gdb_name = "aarch64",
     .little_endian_triple = "aarch64-unknown-linux-gnu",
     .big_endian_triple = "aarch64_be-unknown-linux-gnu",
     .longest_instruction = 4,
     .features = {&aarch64_core, &aarch64_fpu, &aarch64_tls},
     .stack_pointer = "sp",
     .roles = {.frame_pointer = "x29", .return_address = "x30", .flags = "cpsr",
               .arguments = "x0-7"},
     .tls = {.pointer = "tpidr", .header_size = 16}},
    {.machine = EM_ARM,
     .word_size = 4,
     .gdb_name = "arm",
     .little_endian_triple = "arm-unknown-linux-gnueabihf",
     .big_endian_triple = "armeb-unknown-linux-gnueabihf",
     .longest_instruction = 4,
     .has_mode_bit = true,
     .features = {&arm_core, &arm_vfp, &arm_neon, &arm_tls},
     .stack_pointer = "sp",
     .roles = {.frame_pointer = "r11", .return_address = "lr", .flags = "cpsr",
               .arguments = "r0-3"},
     .tls = {.pointer = "tpidruro", .header_size = 8}},
    {0}};
/* clang-format on */
