/*
 * Notices a debugger, and tells gdb from lldb. Where that fails, the user can say so with the words
 * `catalog` and `lldb` in JITSYM.
 */
#ifndef JITSYM_GDB_LIST_DEBUGGER_H
#define JITSYM_GDB_LIST_DEBUGGER_H

#include "dwarf/naming.h"
#include "gdb/list/jit_interface.h"
#include "util/host.h"

/*
 * Looks for a trap on the JIT hook, which is cheap and needs no lock. It misses a debugger that
 * writes no traps into memory, such as one on QEMU's stub.
 */
static inline bool jitsym__debugger_attached(void)
{
    /* Both debuggers keep a breakpoint on the hook's first instruction. */
    return jitsym__host_trap_size((const unsigned char *)(uintptr_t)jitsym__jit_interface_hook(),
                                  SIZE_MAX);
}

/* The id of the process that traces this thread; 0 if there is none, or /proc does not say. */
long jitsym__debugger_tracer(void);

/* Whether the debugger has no other thread to watch than this one. False if /proc does not say. */
bool jitsym__debugger_has_one_thread(void);

/* From now on, names functions for lldb even where we cannot see it. Needs LOCK_OUTPUTS. */
void jitsym__debugger_expect_lldb(void);

/* How functions must be named for the debugger that is there. Needs LOCK_OUTPUTS. */
enum naming jitsym__debugger_naming(void);

#endif
