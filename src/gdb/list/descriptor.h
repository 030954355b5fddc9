/*
 * gdb's JIT interface. Our entries all lie between two permanent ones, so that we never touch those
 * of another JIT, which shares the list but not our lock. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_LIST_DESCRIPTOR_H
#define JITSYM_GDB_LIST_DESCRIPTOR_H

#include "gdb/list/entry.h"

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
void jitsym__descriptor_insert(struct entry *entry);
void jitsym__descriptor_remove(struct entry *entry);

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
