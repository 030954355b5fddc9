/*
 * gdb disables a breakpoint that loses its last location. Where no catalog has one, a copy of the
 * block's description, on memory that never runs, keeps it alive.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_STANDIN_H
#define JITSYM_GDB_BREAKPOINTS_STANDIN_H

#include "output/settings.h"

/* For a block that is about to go. Does nothing if it holds no breakpoint, or without memory. */
void jitsym__standin_add(const struct settings *settings, const struct block *block);

/* Drops those whose breakpoints are gone, or have moved to the added block, which may be NULL. */
void jitsym__standin_prune(const struct block *added);

void jitsym__standin_drop_all(const struct block_owner *owner);

#endif
