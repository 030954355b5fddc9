#include "cached.h"

#include "jit.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum {
    DWARF_RDI = 5,
    INSN_COUNT = 4,
    STORE_SIZE = 3,
    EARLY_STORE = 24, /* the offset of the three NOPs */
    NOP = 0x90
};

struct cpu {
    uint64_t a0, exit_request;
};

void cached_open(void)
{
    const struct jitsym_register a0 = {.name = "a0", .base = DWARF_RDI, .size = sizeof(uint64_t)};
    const struct jitsym_options options = {
        .struct_size = sizeof options, .registers = &a0, .register_count = 1};
    jitsym_close(jit.js);
    if (jitsym_open(&options, &jit.js) != 0)
        errx(1, "jitsym_open failed");
}

static void add(const char *pcs, bool keeps_current)
{
    static const unsigned char store[STORE_SIZE] = {0x48, 0x89, 0x07}; /* mov [rdi], rax */
    static const unsigned char code[] = {
        0x89, 0xf1, 0xff, 0xc9, 0x75, 0xfc,       /* mov ecx, esi; dec ecx; jnz: for samples */
        0x48, 0x83, 0x7f, 0x08, 0x00, 0x74, 0x01, /* cmp qword [rdi + 8], 0; je over the ret */
        0xc3,                                     /* ret */
        0x48, 0x8b, 0x07, NOP,  NOP,  NOP,        /* mov rax, [rdi] */
        0x48, 0x83, 0xc0, 27,   NOP,  NOP,  NOP,  /* add rax, 27 */
        0x48, 0x89, 0x07,                         /* mov [rdi], rax */
        0xc3,                                     /* ret */
    };
    memcpy(jit.writable, code, sizeof code);
    if (keeps_current)
        memcpy(jit.writable + EARLY_STORE, store, sizeof store);

    struct jitsym_insn insns[INSN_COUNT] = {
        {.host_offset = 14},
        {.host_offset = 20},
        {.host_offset = 27, .flags = keeps_current ? 0 : JITSYM_INSN_STALE_REGISTERS},
        {.host_offset = 30}};
    for (size_t i = 0; i < INSN_COUNT; i++) {
        char *comma;
        insns[i].guest_pc = strtoull(pcs, &comma, 16);
        pcs = comma + 1;
    }
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = jit.executable,
                                       .code_size = sizeof code,
                                       .insns = insns,
                                       .insn_count = INSN_COUNT,
                                       .flags = JITSYM_BLOCK_PREAMBLE};
    if (jitsym_add_block(jit.js, &block) != 0)
        errx(1, "jitsym_add_block failed");
}

void cached_add(const char *pcs)
{
    add(pcs, false);
}

void cached_add_carefully(const char *pcs)
{
    add(pcs, jitsym_debugger_attached(jit.js));
    warnx("a debugger is %s", jitsym_debugger_attached(jit.js) ? "there" : "not there");
}

void cached_run(long unused)
{
    (void)unused;
    void (*enter)(struct cpu *, long) = (void (*)(struct cpu *, long))(uintptr_t)jit.executable;
    struct cpu cpu = {.a0 = 10, .exit_request = 1};
    enter(&cpu, jit.spin);
    cpu.exit_request = 0;
    enter(&cpu, jit.spin);
    if (cpu.a0 != 37)
        errx(1, "the cached block is corrupt");
}
