/*
 * gdb disables a breakpoint that loses its last location. So a removed block that held a
 * breakpoint, and that no catalog covers, leaves a stand-in: a copy of its description, on an
 * anchor.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_STANDIN_H
#define JITSYM_GDB_BREAKPOINTS_STANDIN_H

#include "output/settings.h"

/*
 * Makes a stand-in for a block that is about to be removed. Does nothing if the block needs none,
 * or without memory.
 */
void jitsym__standin_add(const struct settings *settings, const struct block *block);

/* The same for a block that is about to change its entry. The next pruning drops it. */
void jitsym__standin_add_briefly(const struct settings *settings, const struct block *block);

/*
 * Drops the stand-ins whose breakpoints were deleted, or now have a location in the added block,
 * which may be NULL.
 */
void jitsym__standin_prune(const struct block *added);

void jitsym__standin_drop_all(const struct block_owner *owner);

#endif
