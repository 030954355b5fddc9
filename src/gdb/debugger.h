/* Which debugger is there. Where this fails to see one, words in JITSYM can stand in for it. */
#ifndef JITSYM_GDB_DEBUGGER_H
#define JITSYM_GDB_DEBUGGER_H

#include "elf/naming.h"

/* Cheap, and needs no lock. Blind to a debugger that leaves memory alone, as QEMU's stub does. */
bool jitsym__debugger_attached(void);

/* The id of the process that traces this thread; 0 if there is none, or /proc does not say. */
long jitsym__debugger_tracer(void);

/* Needs LOCK_OUTPUTS. */
enum naming jitsym__debugger_naming(void);

#endif
