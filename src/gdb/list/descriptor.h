/*
 * Changes the list of gdb's JIT interface, and tells the debugger. Another JIT in the process
 * shares the list but not our lock. So our entries all lie between two permanent ones, and we never
 * touch that JIT's. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_LIST_DESCRIPTOR_H
#define JITSYM_GDB_LIST_DESCRIPTOR_H

#include "gdb/list/entry.h"

/* An ELF file that describes nothing. The first call writes it, and later ones are
 * async-signal-safe. */
struct jit_code_entry jitsym__descriptor_empty_file(void);

/*
 * The first acquire puts the two permanent entries on the list, and the last release removes them.
 */
void jitsym__descriptor_acquire(void);
void jitsym__descriptor_release(void);

/*
 * Replaces all that lies between two entries by a chain, which may be empty. A single store makes
 * the change visible, so a core file never has a block twice.
 */
void jitsym__descriptor_splice(struct jit_code_entry *before, struct entry *chain,
                               struct jit_code_entry *after);

/* These are for an entry without real code, such as a catalog, whose position does not matter. */
void jitsym__descriptor_insert(struct entry *entry);
void jitsym__descriptor_remove(struct entry *entry);

void jitsym__descriptor_announce(struct entry *entry);

/* Tells gdb to forget an entry, if it was announced. gdb leaves its traps in the code for now. */
void jitsym__descriptor_retire(struct entry *entry);

/*
 * Makes gdb take its traps out of retired entries' code. Otherwise it would later write the bytes
 * that it has saved over whatever is there by then.
 */
void jitsym__descriptor_lift_breakpoints(void);

/* Announces an empty file and retires it again, which gives gdb and the helper a chance to run. */
void jitsym__descriptor_wake_debugger(void);

#endif
