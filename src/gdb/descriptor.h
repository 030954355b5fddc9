/*
 * gdb's JIT interface. Our entries all lie between two permanent ones, so that we never touch those
 * of another JIT, which shares the list but not our lock. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_DESCRIPTOR_H
#define JITSYM_GDB_DESCRIPTOR_H

#include "gdb/entry.h"

struct jit_descriptor {
    uint32_t version, action_flag;
    struct jit_code_entry *relevant_entry, *first_entry;
};

/* Visible, to survive `strip`. */
__attribute__((visibility("default"))) extern struct jit_descriptor __jit_debug_descriptor;
__attribute__((visibility("default"))) void __jit_debug_register_code(void);

typedef void jit_hook(void);

/* Picks one of the process's copies of those two. Neither call needs a lock. */
void jitsym__descriptor_choose(void);
jit_hook *jitsym__descriptor_hook(void);

/* The two permanent entries are on the list from the first user's coming to the last one's going.
 */
void jitsym__descriptor_acquire(void);
void jitsym__descriptor_release(void);

/*
 * Puts a chain of siblings, which may be empty, in the place of all that lies between two entries.
 * One store shows it, so a core file has each block once.
 */
void jitsym__descriptor_splice(struct jit_code_entry *before, struct entry *chain,
                               struct jit_code_entry *after);

/* The same for one entry that has no place among the real blocks' entries. */
void jitsym__descriptor_link(struct entry *entry);
void jitsym__descriptor_unlink(struct entry *entry);

void jitsym__descriptor_announce(struct entry *entry);

/* Tells gdb to forget an entry, if it was announced. gdb's breakpoints stay in the code. */
void jitsym__descriptor_retire(struct entry *entry);

/*
 * Makes gdb take its breakpoints out of retired code. Left in, it would later write the bytes that
 * it saved over whatever is there by then.
 */
void jitsym__descriptor_lift_breakpoints(void);

/* Registers an empty file and takes it back, which also gives the helper script a turn. */
void jitsym__descriptor_wake_debugger(void);

#endif
