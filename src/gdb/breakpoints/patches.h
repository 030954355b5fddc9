/*
 * Patches code that may be under a breakpoint. gdb keeps the byte that its trap has replaced. It
 * runs that byte to step over the trap, and writes it back when it lifts the breakpoint, whatever
 * the emulator has put there since. A write through gdb changes the kept byte, so the helper is
 * asked to make the write (guard.py). Any other debugger has to lift its breakpoints for the moment
 * (lifting.h).
 */
#ifndef JITSYM_GDB_BREAKPOINTS_PATCHES_H
#define JITSYM_GDB_BREAKPOINTS_PATCHES_H

#include "block/block.h"
#include "util/log.h"

struct patch {
    const unsigned char *code;
    unsigned char *writable; /* a writable view of `code` */
    const unsigned char *bytes;
    size_t size;
};

/* Async-signal-safe, and needs no lock. Returns 0, or -EAGAIN or -ENOMEM with nothing written. */
int jitsym__patches_write(const struct patch *patch, bool is_debugged);

/*
 * Brings the debugger up to date with a block that the emulator has patched by itself. Needs
 * LOCK_OUTPUTS. Returns 0 or -ENOMEM.
 */
int jitsym__patches_repair(const struct block *block, const void *bytes, const struct logger *log);

#endif
