/* gdb's JIT interface, as its manual has it. gdb_hook.c goes into a program or a library. */
#ifndef JITSYM_TESTS_GDB_HOOK_H
#define JITSYM_TESTS_GDB_HOOK_H

#include <stdint.h>

enum {
    REGISTER = 1,
    UNREGISTER = 2
};

struct entry {
    struct entry *next, *previous;
    const void *object;
    uint64_t size;
};

struct descriptor {
    uint32_t version, action;
    struct entry *relevant, *first;
};

extern struct descriptor __jit_debug_descriptor;
void __jit_debug_register_code(void);

/* Changes the list and calls the hook, under a lock. */
void tell_gdb(uint32_t action, struct entry *entry);

#endif
