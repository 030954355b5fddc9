/*
 * Every output is off until the user sets JITSYM, which also shows errors on stderr. No result
 * needs a check: without symbols the guest still runs. The context lives until the process ends.
 */
#include "symbols.h"

#include <jitsym.h>
#include <sys/mman.h>

/* DWARF's numbers for x86-64. */
enum {
    DWARF_RBX = 3,
    DWARF_RBP = 6,
    DWARF_RSP = 7,
    DWARF_R15 = 15
};

static struct jitsym *js;

void symbols_open(const char *guest_path)
{
    /* Blocks run inside the prologue's finished frame. */
    static const struct jitsym_frame_step steps[] = {
        {0, JITSYM_FRAME_CFA, DWARF_RBP, 16},
        {0, JITSYM_FRAME_SAVED, DWARF_RBP, -16},
        {0, JITSYM_FRAME_SAVED, DWARF_RBX, -24},
        {0, JITSYM_FRAME_SAVED, DWARF_R15, -32},
    };
    const struct jitsym_frame frame = {sizeof frame, steps, sizeof steps / sizeof *steps};

    static const char *const names[REG_COUNT - 1] = {
        "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0", "a1",
        "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5", "s6",
        "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
    struct jitsym_register registers[REG_COUNT - 1];
    for (int i = 1; i < REG_COUNT; i++)
        registers[i - 1] = (struct jitsym_register){.name = names[i - 1],
                                                    .base = DWARF_RBX,
                                                    .offset = offsetof(struct machine, x[i]),
                                                    .size = sizeof(uint64_t),
                                                    .flags = JITSYM_REGISTER_SIGNED};

    const struct jitsym_options options = {.struct_size = sizeof options,
                                           .frame = &frame,
                                           .registers = registers,
                                           .register_count = REG_COUNT - 1};
    jitsym_open(&options, &js);
    jitsym_load_elf(js, guest_path, 0);
}

/* Under JITSYM=image this memory is a file that perf reads. */
uint8_t *symbols_map_cache(size_t size)
{
    void *code = NULL;
    jitsym_cache_map(js, NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, &code);
    return code;
}

void symbols_add_prologue(const uint8_t *code)
{
    static const struct jitsym_frame_step steps[] = {
        {PROLOGUE_PUSHED_RBP, JITSYM_FRAME_CFA, DWARF_RSP, 16},
        {PROLOGUE_PUSHED_RBP, JITSYM_FRAME_SAVED, DWARF_RBP, -16},
        {PROLOGUE_SET_RBP, JITSYM_FRAME_CFA, DWARF_RBP, 16},
        {PROLOGUE_PUSHED_RBX, JITSYM_FRAME_SAVED, DWARF_RBX, -24},
        {PROLOGUE_PUSHED_R15, JITSYM_FRAME_SAVED, DWARF_R15, -32},
        {EPILOGUE_POPPED_R15, JITSYM_FRAME_RESTORED, DWARF_R15, 0},
        {EPILOGUE_POPPED_RBX, JITSYM_FRAME_RESTORED, DWARF_RBX, 0},
        {EPILOGUE_POPPED_RBP, JITSYM_FRAME_RESTORED, DWARF_RBP, 0},
        {EPILOGUE_POPPED_RBP, JITSYM_FRAME_CFA, DWARF_RSP, 8},
    };
    const struct jitsym_frame frame = {sizeof frame, steps, sizeof steps / sizeof *steps};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = code,
                                       .code_size = PROLOGUE_SIZE,
                                       .name = "rvjit_prologue",
                                       .frame = &frame,
                                       .flags = JITSYM_BLOCK_PERMANENT};
    jitsym_add_block(js, &block);
}

void symbols_add_block(const struct translation *translation)
{
    struct jitsym_insn insns[MOST_BLOCK_INSTRUCTIONS];
    for (size_t i = 0; i < translation->count; i++)
        insns[i] = (struct jitsym_insn){.guest_pc = translation->pcs[i],
                                        .host_offset = translation->offsets[i]};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = translation->code,
                                       .code_size = translation->size,
                                       .insns = insns,
                                       .insn_count = translation->count};
    jitsym_add_block(js, &block);
}

/* Before the cache is overwritten, so that gdb takes its breakpoints out first. */
void symbols_flush(void)
{
    jitsym_flush(js);
}
