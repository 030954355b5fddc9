/*
 * Finding a debugger's breakpoints in a block's code. Emulators emit traps too and patch jumps, so
 * only the places that a breakpoint by name can take are looked at, and only a count above
 * the block's own, taken when it was added, means a breakpoint.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_TRAP_SCAN_H
#define JITSYM_GDB_BREAKPOINTS_TRAP_SCAN_H

#include "block/block.h"
#include "util/host.h"
#include "util/host_memory.h"

/* Stops at UINT8_MAX. */
uint8_t jitsym__trap_scan_count(const struct block *block, const unsigned char *code);

/* Costs a system call. True also where it cannot tell, but not for code that is unmapped. */
bool jitsym__trap_scan_finds_breakpoint(const struct block *block);

#endif
