/*
 * Prints what the library makes of guest PCs, on any host: `resolve FILE [text | OFFSET SIZE
 * ADDRESS]` reads hex PCs, and prints a line each: name, file and line, with tabs between them.
 * It runs on a small stack.
 */
#include "small_stack.h"

#include <jitsym.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FOR_TEXT = 3,
    FOR_MAPPING = 5
};

static void print_place(void *data, const struct jitsym_code *code)
{
    (void)data;
    const struct jitsym_line *line = code->lines;
    printf("%s\t%s\t%u\n", code->name, line ? line->file : "", line ? line->line : 0);
}

static void print_message(void *data, int level, const char *message)
{
    (void)data;
    (void)level;
    fprintf(stderr, "%s\n", message);
}

static int resolve(int argc, char **argv)
{
    static const unsigned char code[1];
    const struct jitsym_observer observer = {.struct_size = sizeof observer, .added = print_place};
    const struct jitsym_options options = {
        .struct_size = sizeof options, .log = print_message, .observer = &observer};
    struct jitsym_guest guest = {.struct_size = sizeof guest, .path = argv[1]};
    if (argc == FOR_TEXT)
        guest.flags = JITSYM_GUEST_TEXT;
    if (argc == FOR_MAPPING) {
        guest.flags = JITSYM_GUEST_MAPPING;
        guest.map_offset = strtoull(argv[2], NULL, 0);
        guest.map_size = strtoull(argv[3], NULL, 0);
        guest.map_address = strtoull(argv[4], NULL, 0);
    }

    struct jitsym *js;
    if (jitsym_open(&options, &js) != 0)
        return 2;
    int error = jitsym_load_guest(js, &guest);
    for (char text[64]; fgets(text, sizeof text, stdin);) {
        const struct jitsym_insn insn = {.guest_pc = strtoull(text, NULL, 16)};
        const struct jitsym_block block = {.struct_size = sizeof block,
                                           .code = code,
                                           .code_size = 1,
                                           .insns = &insn,
                                           .insn_count = 1};
        if (jitsym_add_block(js, &block) != 0 || jitsym_flush(js) != 0)
            return 2;
    }
    jitsym_close(js);
    return error != 0;
}

struct run {
    int argc, status;
    char **argv;
};

static void *run_resolve(void *data)
{
    struct run *run = data;
    run->status = resolve(run->argc, run->argv);
    return NULL;
}

int main(int argc, char **argv)
{
    struct run run = {argc, 0, argv};
    return run_on_small_stack(run_resolve, &run) ? run.status : 2;
}
