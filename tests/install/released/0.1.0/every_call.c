/* Uses each call and struct of the header beside it, which is that of version 0.1.0. */
#include "../fence.h"
#include "jitsym.h"

enum {
    RSP = 7,
    RET = 0xc3
};

static void print_added(void *data, const struct jitsym_code *code)
{
    (void)data;
    printf("%s:%u\n", code->name, code->line_count ? code->lines->line : 0);
}

static void resolve(void *data, uint32_t space, uint64_t pc, struct jitsym_place *place)
{
    (void)data;
    (void)space;
    *place = (struct jitsym_place){sizeof *place, "resolved", pc, "resolved.src", 7};
}

static struct jitsym *open_context(void)
{
    static uint64_t accumulator = 42;
    struct jitsym *js;
    EXPECT_SUCCESS(jitsym_open(
        FENCED(struct jitsym_options, sizeof(struct jitsym_options), JITSYM_GDB, JITSYM_MAPPED,
               .frame = FENCED(struct jitsym_frame, sizeof(struct jitsym_frame),
                               FENCED(struct jitsym_frame_step, 0, JITSYM_FRAME_CFA, RSP, 8), 1),
               .registers = FENCED(struct jitsym_register, "accumulator", (intptr_t)&accumulator, 0,
                                   sizeof accumulator, JITSYM_REGISTER_ABSOLUTE),
               .register_count = 1, .resolve = resolve,
               .observer = FENCED(struct jitsym_observer, sizeof(struct jitsym_observer),
                                  .added = print_added)),
        &js));
    EXPECT_SUCCESS(jitsym_set_outputs(js, jitsym_outputs(js) | JITSYM_JITDUMP));
    return js;
}

static void add_guest_block(struct jitsym *js, const char *code, uint64_t pc)
{
    EXPECT_SUCCESS(jitsym_add_block(
        js, FENCED(struct jitsym_block, sizeof(struct jitsym_block), code, 1,
                   .insns = FENCED(struct jitsym_insn, pc, 0, 0), .insn_count = 1)));
}

static void name_guests(struct jitsym *js, const char *code)
{
    static const char list[] = "70001000 T listed\n";
    EXPECT_SUCCESS(jitsym_load_elf(js, "/proc/self/exe", 0));
    EXPECT_SUCCESS(jitsym_load_guest(js, FENCED(struct jitsym_guest, sizeof(struct jitsym_guest),
                                                .bytes = list, .size = strlen(list),
                                                .flags = JITSYM_GUEST_TEXT)));
    EXPECT_SUCCESS(
        jitsym_add_symbols(js, 0, FENCED(struct jitsym_symbol, 0x71000000, 4, "given", 0), 1));
    add_guest_block(js, code, (uintptr_t)print_added);
    add_guest_block(js, code + 1, 0x70001000);
    add_guest_block(js, code + 2, 0x71000000);
    EXPECT_SUCCESS(jitsym_unload(js, 0, 0x71000000, 1));
    add_guest_block(js, code + 3, 0x71000000);
}

int main(void)
{
    struct jitsym *js = open_context();
    void *cache;
    EXPECT_SUCCESS(jitsym_cache_map(js, NULL, 64, PROT_READ | PROT_WRITE | PROT_EXEC, &cache));
    char *code = memset(cache, RET, 64);
    name_guests(js, code);
    EXPECT_SUCCESS(jitsym_add_block(
        js, FENCED(struct jitsym_block, sizeof(struct jitsym_block), code + 8, 1, "generated",
                   .lines = FENCED(struct jitsym_line, "old.src", 3, 0), .line_count = 1)));
    EXPECT_SUCCESS(jitsym_move(js, code + 8, code + 16, NULL));
    EXPECT_SUCCESS(jitsym_reread(js, code + 16, NULL));
    ((void (*)(void))(code + 16))();

    jitsym_before_fork();
    jitsym_after_fork_parent();
    jitsym_before_fork();
    if (fork() == 0) {
        jitsym_after_fork_child();
        _exit(0);
    }
    jitsym_after_fork_parent();
    EXPECT_SUCCESS(jitsym_remove(js, code, 1));
    EXPECT_SUCCESS(jitsym_flush(js));
    EXPECT_SUCCESS(jitsym_sync(js));
    EXPECT_SUCCESS(jitsym_cache_unmap(js, cache));
    jitsym_close(js);
    return 0;
}
