/*
 * A site is the host address of a guest PC that `jitsym break` watches. The helper keeps gdb's
 * breakpoints on the sites, so these calls tell it of each block with one that is added or removed.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_SITES_H
#define JITSYM_GDB_BREAKPOINTS_SITES_H

#include "block/block.h"

bool jitsym__sites_are_in(const struct block *block);

/* Call it after the block is listed. */
void jitsym__sites_report_added(const struct block *block);

/* Call it before the block is taken off the list. */
void jitsym__sites_report_removed(const struct block *block);

#endif
