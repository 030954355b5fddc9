/* Another JIT, with gdb's two symbols of its own. Its code is described by the file `theirs`. */
#include "return.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
    CODE_ADDRESS = 0x70000000,
    REGISTER = 1,
    UNREGISTER = 2
};

static struct entry {
    struct entry *next, *previous;
    const char *file;
    uint64_t size;
} entry;

struct {
    uint32_t version, action;
    struct entry *relevant, *first;
} descriptor __asm__("__jit_debug_descriptor") = {.version = 1};

void notify(void) __asm__("__jit_debug_register_code");
void second_jit_add(void);
int second_jit_run_and_remove(void);

__attribute__((noinline)) void notify(void)
{
    __asm__ volatile("" ::: "memory");
}

void second_jit_add(void)
{
    static char file[1 << 16];
    char *code = mmap((void *)CODE_ADDRESS, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    emit_return(code);
    FILE *stream = fopen("theirs", "r");
    entry = (struct entry){descriptor.first, NULL, file, fread(file, 1, sizeof file, stream)};
    fclose(stream);
    if (entry.next)
        entry.next->previous = &entry;
    descriptor.first = descriptor.relevant = &entry;
    descriptor.action = REGISTER;
    notify();
}

/* Returns 0 if libjitsym has left the list holding just this entry. */
int second_jit_run_and_remove(void)
{
    ((void (*)(void))CODE_ADDRESS)();
    int damaged = descriptor.first != &entry || entry.next || entry.previous;
    descriptor.first = NULL;
    descriptor.relevant = &entry;
    descriptor.action = UNREGISTER;
    notify();
    return damaged;
}
