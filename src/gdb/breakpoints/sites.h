/*
 * A site is the host address of a guest PC that `jitsym break` watches. The helper script keeps
 * gdb's breakpoints on them, and hears from here of each block with a site that comes or goes.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_SITES_H
#define JITSYM_GDB_BREAKPOINTS_SITES_H

#include "block/block.h"

bool jitsym__sites_are_in(const struct block *block);

/* After the block is listed. */
void jitsym__sites_report_added(const struct block *block);

/* Before it is taken off the list. */
void jitsym__sites_report_removed(const struct block *block);

#endif
