/* SuperH 4. */
#include "tool/serve/architectures/rows.h"

#include <limits.h>

enum {
    INSTRUCTION_SIZE = 2
};

static size_t delayed_branch_size(const unsigned char *code, bool is_big_endian)
{
    static const struct {
        uint16_t mask, bits;
    } branches[] = {
        {0xe000, 0xa000}, /* bra, bsr */
        {0xfd00, 0x8d00}, /* bt/s, bf/s */
        {0xf0df, 0x0003}, /* bsrf, braf */
        {0xf0df, 0x400b}, /* jsr, jmp */
        {0xffdf, 0x000b}, /* rts, rte */
    };
    unsigned instruction = code[!is_big_endian] << CHAR_BIT | code[is_big_endian];
    for (size_t i = 0; i < COUNT_OF(branches); i++)
        if ((instruction & branches[i].mask) == branches[i].bits)
            return INSTRUCTION_SIZE;
    return 0;
}

/* clang-format off */
/* gdb takes no description of SuperH's registers, so this is the order that it has built in. */
static const struct register_feature core = {
    .name = "org.libjitsym.sh",
    BANKS({BANK("r0-13", 0, 4)},
          {BANK("r14-15", 14, 4), .other_names = "fp sp"},
          {BANK("pc", 16, 4), .fallback = FALLBACK_PC},
          {BANK("pr gbr vbr mach macl sr fpul fpscr", 17, 4)},
          {BANK("fr0-15", 25, FLOAT)},
          {BANK("ssr spc", UNNUMBERED, 4)},
          {BANK("r0b0 r1b0 r2b0 r3b0 r4b0 r5b0 r6b0 r7b0", UNNUMBERED, 4)},
          {BANK("r0b1 r1b1 r2b1 r3b1 r4b1 r5b1 r6b1 r7b1", UNNUMBERED, 4)})};

const struct guest_architecture sh_rows[] = {
    {.machine = EM_SH,
     .word_size = 4,
     .float_size = 4,
     .gdb_name = "sh4",
     .little_endian_triple = "sh4-unknown-linux-gnu",
     .big_endian_triple = "sh4eb-unknown-linux-gnu",
     .longest_instruction = INSTRUCTION_SIZE,
     .delayed_branch_size = delayed_branch_size,
     .has_fixed_registers = true,
     .features = {&core},
     .stack_pointer = "r15",
     .roles = {.frame_pointer = "r14", .return_address = "pr", .arguments = "r4-7"},
     .tls = {.pointer = "gbr", .header_size = 8}},
    {0}};
/* clang-format on */
