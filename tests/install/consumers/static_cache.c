/* A JIT whose cache is a static array. PLACE, if defined, follows the array's declarator. */
#include "return.h"

#include <jitsym.h>
#include <stdint.h>
#include <sys/mman.h>

#ifndef PLACE
#define PLACE
#endif

enum {
    LARGEST_PAGE = 64 << 10
};

static _Alignas(LARGEST_PAGE) unsigned char cache[LARGEST_PAGE] PLACE;
int counter;

int main(void)
{
    struct jitsym *js;
    if (mprotect(cache, sizeof cache, PROT_READ | PROT_WRITE | PROT_EXEC) != 0 ||
        jitsym_open(NULL, &js) != 0)
        return 1;
    for (uint32_t i = 0; i < 100; i++, counter++) {
        unsigned char *code = cache + i * RETURN_SIZE;
        const struct jitsym_line line = {"array.src", i + 1, 0};
        const struct jitsym_block block = {.struct_size = sizeof block,
                                           .code = code,
                                           .code_size = RETURN_SIZE,
                                           .name = i == 50 ? "generated" : "other",
                                           .lines = &line,
                                           .line_count = 1};
        emit_return(code);
        jitsym_add_block(js, &block);
        ((void (*)(void))(uintptr_t)code)();
    }
    jitsym_close(js);
    return 0;
}
