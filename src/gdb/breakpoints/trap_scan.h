/*
 * Finds a debugger's breakpoints in a block's code. Emulators emit traps of their own, and patch
 * jumps. So this looks only where a breakpoint on a function or a line can be, and reports one only
 * if it counts more traps than the block had when it was added.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_TRAP_SCAN_H
#define JITSYM_GDB_BREAKPOINTS_TRAP_SCAN_H

#include "block/block.h"
#include "util/host.h"
#include "util/host_memory.h"

/* Counts the traps at those places, up to UINT8_MAX. */
uint8_t jitsym__trap_scan_count(const struct block *block, const unsigned char *code);

/* Costs a system call. If the code cannot be read the answer is true, unless it is unmapped. */
bool jitsym__trap_scan_finds_breakpoint(const struct block *block);

#endif
