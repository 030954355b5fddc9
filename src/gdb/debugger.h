/* Which debugger is there. A miss costs work or comfort, and a switch makes up for each. */
#ifndef JITSYM_GDB_DEBUGGER_H
#define JITSYM_GDB_DEBUGGER_H

#include "elf/naming.h"
#include "gdb/entry.h"

/* Cheap, and needs no lock. Blind to a debugger that leaves memory alone, as QEMU's stub does. */
bool jitsym__debugger_attached(void);

/* The id of the process that traces this thread; 0 if there is none, or /proc does not say. */
long jitsym__debugger_tracer(void);

/* The rest need the process lock. */
void jitsym__debugger_expect_lldb(void);
enum naming jitsym__debugger_naming(void);

bool jitsym__may_hold_breakpoints(const struct entry *entry);
bool jitsym__entry_holds_breakpoint(const struct entry *entry);

#endif
