/* Valid as C99 and as C++11. */
#include "return.h"

#include <jitsym.h>
#include <string.h>
#include <sys/mman.h>

void second_jit_add(void);
int second_jit_run_and_remove(void);

int main(void)
{
    struct jitsym *js;
    void *code;
    if (jitsym_open(NULL, &js) != 0 ||
        jitsym_cache_map(js, NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, &code) != 0)
        return 1;
#ifdef WITH_SECOND_JIT
    second_jit_add();
#endif
    emit_return(code);

    const struct jitsym_line line = {"plain.src", 1, 0};
    struct jitsym_block block;
    memset(&block, 0, sizeof block);
    block.struct_size = sizeof block;
    block.code = code;
    block.code_size = RETURN_SIZE;
    block.line_count = 1;
    block.name = "generated";
    block.lines = &line;
    jitsym_add_block(js, &block);
    ((void (*)(void))(uintptr_t)code)();
    jitsym_close(js);
#ifdef WITH_SECOND_JIT
    return second_jit_run_and_remove();
#else
    return 0;
#endif
}
