/* x86-64 and i386. The order is gdb's default, which is all that a gdb built without XML knows. */
#include "tool/serve/architectures/rows.h"

/* clang-format off */
#define EFLAGS_TYPE                                                                                \
    FLAGS_TYPE("eflags", BIT("CF", 0) BIT("PF", 2) BIT("AF", 4) BIT("ZF", 6) BIT("SF", 7)          \
                         BIT("TF", 8) BIT("IF", 9) BIT("DF", 10) BIT("OF", 11) BIT("NT", 14)       \
                         BIT("RF", 16) BIT("VM", 17) BIT("AC", 18) BIT("ID", 21))

#define XMM_TYPE                                                                                   \
    VECTOR_TYPE("floats", "ieee_single", 4) VECTOR_TYPE("doubles", "ieee_double", 2)               \
    VECTOR_TYPE("bytes", "int8", 16) VECTOR_TYPE("halves", "int16", 8)                             \
    VECTOR_TYPE("words", "int32", 4) VECTOR_TYPE("longs", "int64", 2)                              \
    UNION_TYPE("vec128", FIELD("v4_float", "floats") FIELD("v2_double", "doubles")                 \
                         FIELD("v16_int8", "bytes") FIELD("v8_int16", "halves")                    \
                         FIELD("v4_int32", "words") FIELD("v2_int64", "longs")                     \
                         FIELD("uint128", "uint128"))

static const struct register_feature x86_64_core = {
    .name = "org.gnu.gdb.i386.core",
    .types = EFLAGS_TYPE,
    BANKS({BANK("rax", 0, 8)}, {BANK("rbx", 3, 8)}, {BANK("rcx", 2, 8)}, {BANK("rdx", 1, 8)},
          {BANK("rsi rdi", 4, 8)},
          {BANK("rbp rsp", 6, 8), .type = "data_ptr"},
          {BANK("r8-15", 8, 8)},
          {BANK("rip", 16, 8), .other_names = "pc", .type = "code_ptr", .fallback = FALLBACK_PC},
          {BANK("eflags", 49, 4), .other_names = "rflags", .type = "eflags"},
          {BANK("cs ss ds", 51, 4)}, {BANK("es", 50, 4)}, {BANK("fs gs", 54, 4)},
          {BANK("st0-7", 33, 10), .type = "i387_ext"},
          {BANK("fctrl fstat", 65, 4), .other_names = "fcw fsw"},
          {BANK("ftag fiseg fioff foseg fooff fop", UNNUMBERED, 4), .other_names = "ftw"})};

static const struct register_feature x86_64_sse = {
    .name = "org.gnu.gdb.i386.sse",
    .types = XMM_TYPE,
    BANKS({BANK("xmm0-15", 17, 16), .other_names = "ymm0-15", .type = "vec128"},
          {BANK("mxcsr", 64, 4)})};

/* Without this feature gdb knows no shared libraries. It writes the register with each new PC. */
static const struct register_feature x86_64_linux = {
    .name = "org.gnu.gdb.i386.linux",
    BANKS({BANK("orig_rax", UNNUMBERED, 8), .fallback = FALLBACK_IGNORED})};

static const struct register_feature x86_64_segments = {
    .name = "org.gnu.gdb.i386.segments",
    BANKS({BANK("fs_base gs_base", 58, 8), .other_names = "fsbase gsbase"})};

static const struct register_feature i386_core = {
    .name = "org.gnu.gdb.i386.core",
    .types = EFLAGS_TYPE,
    BANKS({BANK("eax ecx edx ebx", 0, 4)},
          {BANK("esp ebp", 4, 4), .type = "data_ptr"},
          {BANK("esi edi", 6, 4)},
          {BANK("eip", 8, 4), .other_names = "pc", .type = "code_ptr", .fallback = FALLBACK_PC},
          {BANK("eflags", 9, 4), .type = "eflags"},
          {BANK("cs ss ds", 41, 4)}, {BANK("es", 40, 4)}, {BANK("fs gs", 44, 4)},
          {BANK("st0-7", 11, 10), .type = "i387_ext"},
          {BANK("fctrl fstat", 37, 4), .other_names = "fcw fsw"},
          {BANK("ftag fiseg fioff foseg fooff fop", UNNUMBERED, 4), .other_names = "ftw"})};

static const struct register_feature i386_sse = {
    .name = "org.gnu.gdb.i386.sse",
    .types = XMM_TYPE,
    BANKS({BANK("xmm0-7", 21, 16), .other_names = "ymm0-7", .type = "vec128"},
          {BANK("mxcsr", 39, 4)})};

static const struct register_feature i386_linux = {
    .name = "org.gnu.gdb.i386.linux",
    BANKS({BANK("orig_eax", UNNUMBERED, 4), .fallback = FALLBACK_IGNORED})};

static const struct register_feature i386_segments = {
    .name = THREAD_FEATURE,
    BANKS({BANK("fs_base gs_base", 93, 4), .other_names = "fsbase gsbase"})};

const struct guest_architecture x86_rows[] = {
    {.machine = EM_X86_64,
     .word_size = 8,
     .gdb_name = "i386:x86-64",
     .little_endian_triple = "x86_64-unknown-linux-gnu",
     .longest_instruction = 15,
     .watches_stop_after = true,
     .features = {&x86_64_core, &x86_64_sse, &x86_64_linux, &x86_64_segments},
     .stack_pointer = "rsp",
     .roles = {.frame_pointer = "rbp", .flags = "eflags", .arguments = "rdi rsi rdx rcx r8-9"},
     .tls = {.pointer = "fs_base", .lies_below = true, .vector_offset = 8}},
    {.machine = EM_386,
     .word_size = 4,
     .gdb_name = "i386",
     .little_endian_triple = "i386-unknown-linux-gnu",
     .longest_instruction = 15,
     .watches_stop_after = true,
     .features = {&i386_core, &i386_sse, &i386_linux, &i386_segments},
     .stack_pointer = "esp",
     .roles = {.frame_pointer = "ebp", .flags = "eflags"},
     .tls = {.pointer = "gs_base", .lies_below = true, .vector_offset = 4}},
    {0}};
/* clang-format on */
