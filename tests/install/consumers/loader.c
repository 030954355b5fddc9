/* Loads the library with dlopen, and goes on after dlclose, with a fork and a live block. */
#include "return.h"

#include <dlfcn.h>
#include <jitsym.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    struct jitsym *js;
    void *code;
    if (!library || CALL(jitsym_open)(NULL, &js) != 0 ||
        CALL(jitsym_cache_map)(js, NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, &code) != 0)
        return 1;
    emit_return(code);
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = code,
                                       .code_size = RETURN_SIZE,
                                       .name = "generated",
                                       .lines = &(struct jitsym_line){"loader.src", 1, 0},
                                       .line_count = 1};
    CALL(jitsym_add_block)(js, &block);
    dlclose(library);

    ((void (*)(void))code)();
    int status = 0;
    if (fork() != 0)
        wait(&status);
    return status != 0;
}
