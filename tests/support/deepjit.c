/*
 * A JIT whose guest calls are host calls, so that its blocks run at any depth of the stack. At the
 * deepest it says whether backtrace() has reached main.
 */
#include <err.h>
#include <execinfo.h>
#include <jitsym.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    RBX = 3,
    RBP = 6,
    RSP = 7,
    BLOCK_PLACE = 64
};

struct cpu {
    uint64_t calls_left;
    uintptr_t dispatchers_stack;
    void (*helper)(void);
};

static const unsigned char dispatcher[] = {
    0x55,                   /* push rbp */
    0x53,                   /* push rbx */
    0x50,                   /* push rax */
    0x48, 0x89, 0xfb,       /* mov rbx, rdi */
    0x48, 0x89, 0x63, 0x08, /* mov [rbx + 8], rsp */
    0x31, 0xed,             /* xor ebp, ebp */
    0xff, 0xd6,             /* call rsi */
    0x58, 0x5b, 0x5d, 0xc3, /* pop rax; pop rbx; pop rbp; ret */
};

static const unsigned char recursion[] = {
    0x50,                         /* push rax */
    0x48, 0xff, 0x0b,             /* dec qword [rbx] */
    0x74, 0x07,                   /* jz to the helper's call */
    0xe8, 0xf5, 0xff, 0xff, 0xff, /* call this block */
    0x58, 0xc3,                   /* pop rax; ret */
    0xff, 0x53, 0x10,             /* call [rbx + 16] */
    0x58, 0xc3,                   /* pop rax; ret */
};

static const struct jitsym_frame_step steps[] = {
    {0, JITSYM_FRAME_CFA, RSP, 32},
    {0, JITSYM_FRAME_STORED_BASE, RBX, offsetof(struct cpu, dispatchers_stack)},
    {0, JITSYM_FRAME_SAVED, RBP, -16},
    {0, JITSYM_FRAME_SAVED, RBX, -24},
};

static void *return_into_main;

__attribute__((noinline)) static void deepest_helper(void)
{
    void *callers[16];
    bool has_main = false;
    for (int i = backtrace(callers, 16); i--;)
        has_main |= callers[i] == return_into_main;
    puts(has_main ? "main is reached" : "main is lost");
}

__attribute__((noinline)) static void run_guest(const unsigned char *cache, uint64_t depth)
{
    struct cpu cpu = {.calls_left = depth, .helper = deepest_helper};
    return_into_main = __builtin_return_address(0);
    ((void (*)(struct cpu *, const void *))(uintptr_t)cache)(&cpu, cache + BLOCK_PLACE);
    if (cpu.calls_left)
        errx(1, "the guest has ended early");
}

int main(int argc, char **argv)
{
    const struct jitsym_frame frame = {sizeof frame, steps, sizeof steps / sizeof *steps};
    struct jitsym_options options = {.struct_size = sizeof options};
    struct jitsym_block block = {
        .struct_size = sizeof block, .code_size = sizeof recursion, .name = "recursion"};
    if (argc != 3)
        errx(2, "usage: deepjit DEPTH context|block");
    *(strcmp(argv[2], "block") == 0 ? &block.frame : &options.frame) = &frame;

    struct jitsym *js;
    void *mapped;
    if (jitsym_open(&options, &js) != 0 ||
        jitsym_cache_map(js, NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, &mapped) != 0 ||
        jitsym_unwind_region(js, mapped, 4096) != 0)
        errx(1, "the library has refused the cache");
    unsigned char *cache = memcpy(mapped, dispatcher, sizeof dispatcher);
    block.code = memcpy(cache + BLOCK_PLACE, recursion, sizeof recursion);
    if (jitsym_add_block(js, &block) != 0)
        errx(1, "the library has refused the block");
    run_guest(cache, strtoull(argv[1], NULL, 10));
    jitsym_close(js);
    return 0;
}
