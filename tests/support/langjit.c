/* langjit CASE: runs one x86-64 function that has what a language JIT can say of it. */
#include <err.h>
#include <jitsym.h>
#include <string.h>
#include <sys/mman.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    RAX,
    RDX,
    RCX,
    RBX,
    RSI,
    RDI,
    RBP,
    XMM0 = 17
};

/* Each line of the source "script" is one row here. */
static const unsigned char function[] = {
    0x55, 0x48, 0x89, 0xe5,
    0x48, 0x83, 0xec, 0x10, /* 1 at 0: push rbp; mov rbp, rsp; sub rsp, 16 */
    0x48, 0x89, 0x7d, 0xf8,
    0x48, 0x8d, 0x47, 0x01, /* 2 at 8: mov [rbp - 8], rdi; lea rax, [rdi + 1] */
    0x31, 0xff, 0x90, 0x90,
    0x90, 0x90, 0x90, 0x90, /* 3 at 16: xor edi, edi */
    0x90, 0x90, 0x90, 0x90,
    0x90, 0x90, 0xff, 0xd1, /* 4 at 24: call rcx */
    0xc9, 0xc3,             /* 5 at 32: leave; ret */
};
static const struct jitsym_line lines[] = {
    {"script", 1, 0}, {"script", 2, 8}, {"script", 3, 16}, {"script", 4, 24}, {"script", 5, 32}};

static const struct jitsym_variable variables[] = {
    {"moving", 0, 16, JITSYM_TYPE_SIGNED, 8, 0, RDI, 0, JITSYM_VARIABLE_PARAMETER},
    {"text", 0, 30, JITSYM_TYPE_STRING, 8, 0, RSI, 0, 0},
    {"ratio", 0, 30, JITSYM_TYPE_FLOAT, 8, 0, XMM0, 0, 0},
    {"truth", 0, 30, JITSYM_TYPE_BOOL, 1, 0, RDX, 0, 0},
    {"late", 16, 30, JITSYM_TYPE_UNSIGNED, 4, 0, RAX, 0, 0},
    {"moving", 16, 33, JITSYM_TYPE_SIGNED, 8, 0, RBP, -8,
     JITSYM_VARIABLE_IN_MEMORY | JITSYM_VARIABLE_PARAMETER},
    {"dynamic", 8, 16, JITSYM_TYPE_SIGNED, 4, 0, RDI, 0, 0},
    {"dynamic", 16, 30, JITSYM_TYPE_FLOAT, 8, 0, XMM0, 0, 0},
    {"r1", 16, 24, .reg = RAX}, /* a guest's register */
};

static const struct jitsym_variable stale_variables[] = {
    {"moving", 0, 16, JITSYM_TYPE_SIGNED, 8, 0, RDI, 0, 0},
    {"moving", 16, 24, JITSYM_TYPE_SIGNED, 8, 0, RDI, 0, JITSYM_VARIABLE_STALE},
    {"moving", 24, 33, JITSYM_TYPE_SIGNED, 8, 0, RBP, -8, JITSYM_VARIABLE_IN_MEMORY},
    {"r1", 16, 24, .flags = JITSYM_VARIABLE_STALE},
};

/* In the order of their depths. */
static const struct jitsym_inline inlines[] = {
    {"middle", "script", 8, 16, 1, 10, 0, 0},
    {"middle", "script", 24, 32, 1, 10, JITSYM_INLINE_CONTINUES, 0},
    {"inner", "script", 24, 32, 2, 20, 0, 0},
};

static int64_t guest_registers[] = {100, 200};

void helper(void);
__attribute__((noinline)) void helper(void)
{
    __asm__ volatile("");
}

static void check(int error, const char *call)
{
    if (error)
        errx(1, "%s: %s", call, strerror(-error));
}

static struct jitsym *open_for(const char *name)
{
    static const struct jitsym_frame_step steps[] = {{0, JITSYM_FRAME_CFA, RBP, 16},
                                                     {0, JITSYM_FRAME_SAVED, RBP, -16}};
    const struct jitsym_frame frame = {sizeof frame, steps, COUNT_OF(steps)};
    const struct jitsym_register registers[] = {
        {"r0", (intptr_t)&guest_registers[0], 0, 8, JITSYM_REGISTER_ABSOLUTE},
        {"r1", (intptr_t)&guest_registers[1], 0, 8, JITSYM_REGISTER_ABSOLUTE}};
    struct jitsym_options options = {.struct_size = sizeof options,
                                     .registers = registers,
                                     .register_count = COUNT_OF(registers)};
    options.frame = strcmp(name, "undescribed") == 0 ? &frame : NULL;
    options.flags = strcmp(name, "all-unknown") == 0 ? JITSYM_UNKNOWN_FRAME : 0;
    struct jitsym *js;
    check(jitsym_open(&options, &js), "jitsym_open");
    return js;
}

__attribute__((noinline)) static void call_generated(const void *code, long number)
{
    ((void (*)(long, const char *, long, void (*)(void), double))code)(number, "hello", 1, helper,
                                                                       2.5);
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    struct jitsym *js = open_for(name);
    void *code;
    check(jitsym_cache_map(js, NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, &code),
          "jitsym_cache_map");
    check(jitsym_unwind_region(js, code, 4096), "jitsym_unwind_region");
    struct jitsym_block block = {.struct_size = sizeof block,
                                 .code = memcpy(code, function, sizeof function),
                                 .code_size = sizeof function,
                                 .name = argc > 2 ? argv[2] : "outer",
                                 .lines = lines,
                                 .line_count = COUNT_OF(lines)};
    if (strcmp(name, "variables") == 0) {
        block.variables = variables;
        block.variable_count = COUNT_OF(variables);
    } else if (strcmp(name, "stale") == 0) {
        block.variables = stale_variables;
        block.variable_count = COUNT_OF(stale_variables);
    } else if (strcmp(name, "inlines") == 0) {
        block.inlines = inlines;
        block.inline_count = COUNT_OF(inlines);
    } else if (strcmp(name, "unknown") == 0) {
        block.flags = JITSYM_BLOCK_UNKNOWN_FRAME;
    } else if (strcmp(name, "switched") == 0) {
        check(jitsym_set_outputs(js, jitsym_outputs(js) ^ JITSYM_GDB), "jitsym_set_outputs");
    }
    if (strcmp(name, "undescribed") != 0)
        check(jitsym_add_block(js, &block), "jitsym_add_block");
    for (long number = 1; number <= 5; number++)
        call_generated(code, number);
    jitsym_close(js);
    return 0;
}
