/* What follows for an entry from the debugger's having read it. Every call needs LOCK_OUTPUTS. */
#ifndef JITSYM_GDB_BREAKPOINTS_ENTRY_STATUS_H
#define JITSYM_GDB_BREAKPOINTS_ENTRY_STATUS_H

#include "gdb/list/entry.h"

/* Whether it can change in place at no cost: no debugger that we can see has read it. */
bool jitsym__entry_status_is_editable(const struct entry *entry);

bool jitsym__entry_status_may_hold_breakpoints(const struct entry *entry);

/* Costs a system call for each block, where a debugger has read the entry. */
bool jitsym__entry_status_holds_breakpoint(const struct entry *entry);

#endif
