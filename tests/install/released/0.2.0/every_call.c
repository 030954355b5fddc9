/* Uses each call and struct that is new in the header beside it, which is that of version 0.2.0. */
#include "../fence.h"
#include "jitsym.h"

enum {
    RDI = 5,
    NOP = 0x90,
    RET = 0xc3,
    CACHE_SIZE = 64
};

#define FENCED_PAIR(type, ...) ((type *)fenced((type[2]){__VA_ARGS__}, sizeof(type[2])))

static struct jitsym *open_context(void)
{
    static uint64_t accumulator = 42;
    const struct jitsym_register *reg =
        FENCED(struct jitsym_register, "accumulator", (intptr_t)&accumulator, 0, sizeof accumulator,
               JITSYM_REGISTER_ABSOLUTE);
    struct jitsym *js;
    EXPECT_SUCCESS(
        jitsym_open(FENCED(struct jitsym_options, sizeof(struct jitsym_options), JITSYM_GDB,
                           JITSYM_STACKS, .registers = reg, .register_count = 1,
                           .machine = FENCED(struct jitsym_machine, sizeof(struct jitsym_machine),
                                             .numbers = FENCED(uint16_t, 1))),
                    &js));
    EXPECT_SUCCESS(jitsym_set_cpu(js, &accumulator, 0));
    return js;
}

/* Both arrays have a stride of 0. */
static void add_block(struct jitsym *js, const char *code)
{
    const struct jitsym_variable *variables =
        FENCED_PAIR(struct jitsym_variable, {"first", 0, 4, JITSYM_TYPE_SIGNED, 4, .reg = RDI},
                    {"second", 0, 4, JITSYM_TYPE_UNSIGNED, 1, .reg = RDI});
    EXPECT_SUCCESS(jitsym_declare(js,
                                  FENCED(struct jitsym_function, sizeof(struct jitsym_function),
                                         "generated", "old.src", .first_line = 1, .last_line = 3,
                                         .variables = variables, .variable_count = 2),
                                  NULL));
    EXPECT_SUCCESS(jitsym_add_block(
        js, FENCED(struct jitsym_block, sizeof(struct jitsym_block), code, 4, "generated",
                   .lines = FENCED(struct jitsym_line, "old.src", 1, 0), .line_count = 1,
                   .inlines = FENCED_PAIR(struct jitsym_inline, {"outer", "old.src", 1, 3, 1, 2},
                                          {"inner", "old.src", 2, 3, 2, 3}),
                   .inline_count = 2, .variables = variables, .variable_count = 2)));
}

int main(void)
{
    struct jitsym *js = open_context();
    void *cache;
    EXPECT_SUCCESS(
        jitsym_cache_map(js, NULL, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, &cache));
    char *code = memset(cache, NOP, CACHE_SIZE);
    code[3] = (char)RET;
    EXPECT_SUCCESS(jitsym_unwind_region(js, code, CACHE_SIZE));
    EXPECT_SUCCESS((jitsym_unwind_region)(js, code, CACHE_SIZE));
    EXPECT_SUCCESS(jitsym_add_source(js, "old.src", "text\n", strlen("text\n")));
    add_block(js, code);
    ((void (*)(int))code)(-1);

    struct jitsym_location *location =
        FENCED(struct jitsym_location, sizeof(struct jitsym_location));
    EXPECT_SUCCESS(jitsym_where(js, code + 2, location));
    printf("%s at depth %zu of %s; chain %d; debugger %d\n", location->function,
           location->inline_depth, location->block,
           jitsym_call_table(js) && jitsym_call_token(js, 0, 1), jitsym_debugger_attached(js));
    EXPECT_SUCCESS(jitsym_forget_region(js, code));
    jitsym_close(js);
    return 0;
}
