/*
 * An entry that a debugger has read may hold breakpoints, and is costly to change. These calls say
 * whether that is so. They need LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_ENTRY_STATUS_H
#define JITSYM_GDB_BREAKPOINTS_ENTRY_STATUS_H

#include "gdb/list/entry.h"

/* Whether the entry may be changed in place, since no debugger that we can see has read it. */
bool jitsym__entry_status_is_editable(const struct entry *entry);

bool jitsym__entry_status_may_hold_breakpoints(const struct entry *entry);

/* Looks for traps in the blocks' code, at the cost of a system call for each block. */
bool jitsym__entry_status_holds_breakpoint(const struct entry *entry);

#endif
