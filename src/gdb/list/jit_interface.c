#include "gdb/list/jit_interface.h"

#include <dlfcn.h>
#include <stdbool.h>

/* Weak, so that another JIT's definitions serve both. */
#define SHARED_WITH_OTHER_JITS __attribute__((weak, used))

SHARED_WITH_OTHER_JITS struct jit_descriptor __jit_debug_descriptor = {.version = 1};

SHARED_WITH_OTHER_JITS __attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

/* Set once, before any use. */
static struct jit_descriptor *_Atomic descriptor;
jit_hook *_Atomic jitsym__jit_interface_chosen_hook;

static bool are_in_one_file(const void *a, const void *b)
{
    Dl_info first;
    Dl_info second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

/*
 * lldb watches only the first copy of the interface in the process. The dynamic linker would not
 * bind us to libLLVM's, whose symbols have another version. If it does not know our own symbols,
 * we are part of the executable, and ours is the first.
 */
void jitsym__jit_interface_choose(void)
{
    if (descriptor)
        return;
    void *first_descriptor = dlsym(RTLD_DEFAULT, "__jit_debug_descriptor");
    void *first_hook = dlsym(RTLD_DEFAULT, "__jit_debug_register_code");
    bool is_usable = dlsym(RTLD_DEFAULT, "jitsym_gdb_link") && first_descriptor && first_hook &&
                     are_in_one_file(first_descriptor, first_hook);
    dlerror(); /* our misses are not the caller's */
    jitsym__jit_interface_chosen_hook =
        is_usable ? (jit_hook *)first_hook : __jit_debug_register_code;
    descriptor = is_usable ? first_descriptor : &__jit_debug_descriptor;
}

struct jit_descriptor *jitsym__jit_interface_descriptor(void)
{
    return descriptor;
}
