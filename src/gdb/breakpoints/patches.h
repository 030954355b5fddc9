/*
 * Code that changes under a breakpoint. gdb keeps the byte that its trap has replaced. It runs that
 * byte to step over the trap, and writes it back when it lifts the breakpoint, whatever the
 * emulator has put there since.
 *
 * The helper script sets gdb right by writing through it: see script/guard.py. Any other debugger
 * has to lift its breakpoints for the moment: see lifting.h.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_PATCHES_H
#define JITSYM_GDB_BREAKPOINTS_PATCHES_H

#include "block/block.h"
#include "util/log.h"

struct patch {
    const unsigned char *code;
    unsigned char *writable; /* the same memory */
    const unsigned char *bytes;
    size_t size;
};

/* Async-signal-safe, and needs no lock. Returns 0, or -EAGAIN or -ENOMEM with nothing written. */
int jitsym__patches_write(const struct patch *patch, bool is_debugged);

/* For a block that was patched in another way. Needs LOCK_OUTPUTS. Returns 0 or -ENOMEM. */
int jitsym__patches_repair(const struct block *block, const void *bytes, const struct logger *log);

#endif
