/*
 * The variable and the function through which any JIT talks to a debugger, as "JIT Interface" in
 * gdb's manual lays them out. A process may have several copies, since other JITs define them too.
 */
#ifndef JITSYM_GDB_LIST_JIT_INTERFACE_H
#define JITSYM_GDB_LIST_JIT_INTERFACE_H

#include <stdint.h>

struct jit_code_entry {
    struct jit_code_entry *next_entry, *prev_entry;
    const unsigned char *symfile_addr;
    uint64_t symfile_size;
};

enum {
    JIT_NOACTION,
    JIT_REGISTER_FN,
    JIT_UNREGISTER_FN
};

struct jit_descriptor {
    uint32_t version, action_flag;
    struct jit_code_entry *relevant_entry, *first_entry;
};

/* Exported, so that a debugger finds them in a stripped program too. */
__attribute__((visibility("default"))) extern struct jit_descriptor __jit_debug_descriptor;
__attribute__((visibility("default"))) void __jit_debug_register_code(void);

typedef void jit_hook(void);

/* Picks the copy of that variable and function which debuggers watch. Needs no lock. */
void jitsym__jit_interface_choose(void);

/* The copy that was picked. These need no lock either. */
struct jit_descriptor *jitsym__jit_interface_descriptor(void);
static inline jit_hook *jitsym__jit_interface_hook(void)
{
    extern jit_hook *_Atomic jitsym__jit_interface_chosen_hook;
    return jitsym__jit_interface_chosen_hook;
}

#endif
