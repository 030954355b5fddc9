/*
 * gdb's JIT interface. Our entries all lie between two permanent ones, so that we never touch those
 * of another JIT, which shares the list but not our lock. Every call needs the process lock.
 */
#ifndef JITSYM_GDB_DESCRIPTOR_H
#define JITSYM_GDB_DESCRIPTOR_H

#include "gdb/entry.h"

struct jit_descriptor {
    uint32_t version, action_flag;
    struct jit_code_entry *relevant_entry, *first_entry;
};

extern struct jit_descriptor __jit_debug_descriptor;
void __jit_debug_register_code(void);

/* Our two permanent entries. The list runs from the first to the last. */
extern struct entry jitsym__first_entry, jitsym__last_entry;

void jitsym__descriptor_open(void);
void jitsym__descriptor_close(void);

/*
 * Puts a chain of siblings, which may be empty, in the place of all that lies between two entries.
 * One store shows it, so a core file has each block once.
 */
void jitsym__splice(struct jit_code_entry *before, struct entry *chain,
                    struct jit_code_entry *after);

void jitsym__announce(struct entry *entry);

/* For an entry that was spliced out. gdb keeps its breakpoints until jitsym__settle(). */
void jitsym__retire(struct entry *entry);

/* Splice and announce, or splice and retire, an entry that describes no real block. */
void jitsym__list_extra(struct entry *entry);
void jitsym__unlist_extra(struct entry *entry);

/*
 * Makes gdb take its breakpoints out of retired code. Left in, it would later write the bytes that
 * it saved over whatever is there by then.
 */
void jitsym__settle(void);

/* Registers an empty file and takes it back, which also gives the helper script a turn. */
void jitsym__wake_debugger(void);

#endif
