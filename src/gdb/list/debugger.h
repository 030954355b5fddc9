/* Which debugger is there. Where this fails to see one, words in JITSYM can stand in for it. */
#ifndef JITSYM_GDB_LIST_DEBUGGER_H
#define JITSYM_GDB_LIST_DEBUGGER_H

#include "dwarf/naming.h"

/* Cheap, and needs no lock. Blind to a debugger that leaves memory alone, as QEMU's stub does. */
bool jitsym__debugger_attached(void);

/* The id of the process that traces this thread; 0 if there is none, or /proc does not say. */
long jitsym__debugger_tracer(void);

/* From now on, names functions for lldb even where we cannot see it. Needs LOCK_OUTPUTS. */
void jitsym__debugger_expect_lldb(void);

/* How functions must be named for the debugger that is there. Needs LOCK_OUTPUTS. */
enum naming jitsym__debugger_naming(void);

#endif
