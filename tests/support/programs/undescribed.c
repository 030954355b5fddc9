/* Runs the assembly in the macro CODE as a block that says nothing of its frame. */
#include <jitsym.h>
#include <string.h>
#include <sys/mman.h>

#ifndef CODE
#define CODE "ret"
#endif

extern const char code_start[], code_end[];
__asm__(".pushsection .rodata; code_start: " CODE "; code_end: .popsection");

static void *stale_return;

static int helper(void)
{
    return 0;
}

static void keep_return_address(void)
{
    stale_return = __builtin_return_address(0);
}

static void long_returned(void)
{
    keep_return_address();
}

static void dispatch(void *code)
{
    ((void (*)(int (*)(void), void *))code)(helper, stale_return);
}

int main(void)
{
    struct jitsym *js;
    void *code;
    size_t size = (uintptr_t)code_end - (uintptr_t)code_start;
    if (jitsym_open(NULL, &js) != 0 ||
        jitsym_cache_map(js, NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, &code) != 0)
        return 1;
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = memcpy(code, code_start, size),
                                       .code_size = size,
                                       .name = "block"};
    long_returned();
    if (jitsym_add_block(js, &block) != 0)
        return 1;
    dispatch(code);
    return 0;
}
