/* A JIT whose cache is a static array. PLACE, if defined, follows the array's declarator. */
#include <jitsym.h>
#include <stdint.h>
#include <sys/mman.h>

#ifndef PLACE
#define PLACE
#endif

enum {
    RET = 0xc3
};

static _Alignas(4096) unsigned char cache[8192] PLACE;
int counter;

int main(void)
{
    struct jitsym *js;
    if (mprotect(cache, sizeof cache, PROT_READ | PROT_WRITE | PROT_EXEC) != 0 ||
        jitsym_open(NULL, &js) != 0)
        return 1;
    for (uint32_t i = 0; i < 100; i++, counter++) {
        const struct jitsym_line line = {"array.src", i + 1, 0};
        const struct jitsym_block block = {.struct_size = sizeof block,
                                           .code = cache + i,
                                           .code_size = 1,
                                           .name = i == 50 ? "generated" : "other",
                                           .lines = &line,
                                           .line_count = 1};
        cache[i] = RET;
        jitsym_add_block(js, &block);
        ((void (*)(void))(uintptr_t)(cache + i))();
    }
    jitsym_close(js);
    return 0;
}
