/*
 * A debugger can write its breakpoints into any private mapping, but into a shared one only if that
 * is writable, and gdb gives up without a word. So while a debugger is there, the view from which a
 * dual-mapped cache runs is made writable too. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_SHARED_CODE_H
#define JITSYM_GDB_BREAKPOINTS_SHARED_CODE_H

#include "block/change.h"
#include "util/log.h"

/*
 * Call it before gdb hears of the change. `is_seen` says that gdb will hear of the added block at
 * once. After an attach this also makes the older blocks writable, and after a detach it restores
 * the protection of all.
 */
void jitsym__shared_code_update(const struct change *change, bool is_seen,
                                const struct logger *log);

void jitsym__shared_code_restore(void);

#endif
