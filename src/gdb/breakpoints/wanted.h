/*
 * Which blocks the user's breakpoints can be in, while the helper filters. For a module, gdb has
 * worked that out itself, and has written traps into the catalog. Other blocks are matched against
 * patterns from the helper.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_WANTED_H
#define JITSYM_GDB_BREAKPOINTS_WANTED_H

#include "block/block.h"

bool jitsym__wanted_includes(const struct block *block);

/* Whether catalogs cover the block, and show no breakpoint in it. This needs no helper. */
bool jitsym__wanted_excludes(const struct block *block);

/* By the patterns alone, as for the blocks of a catalog that gdb has not read yet. */
bool jitsym__wanted_by_pattern(const struct block *block);

#endif
