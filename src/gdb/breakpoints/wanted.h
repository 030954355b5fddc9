/*
 * Decides which blocks gdb must hear of while the helper filters: those that a breakpoint could be
 * in. For a module's code, gdb has worked that out itself, and its traps in the catalog show the
 * answer. Other blocks are matched against the helper's patterns.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_WANTED_H
#define JITSYM_GDB_BREAKPOINTS_WANTED_H

#include "block/block.h"

bool jitsym__wanted_includes(const struct block *block);

/* Whether catalogs cover the block, and show no breakpoint in it. This needs no helper. */
bool jitsym__wanted_excludes(const struct block *block);

/* Decides by the patterns alone. That suits the blocks of a catalog that gdb has not read yet. */
bool jitsym__wanted_by_pattern(const struct block *block);

#endif
