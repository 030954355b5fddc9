/*
 * A site is the host address of a guest PC that `jitsym break` watches. gdb's breakpoint is on the
 * label `site` in every function `jitsym_pc_0xPC`. The helper writes those for the blocks that are
 * there when the PC is first watched. A later block brings its own, so that one announcement is all
 * that it costs.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_SITES_H
#define JITSYM_GDB_BREAKPOINTS_SITES_H

#include "block/change.h"
#include "dwarf/unit_writer.h"

bool jitsym__sites_are_in(const struct block *block);

void jitsym__sites_put_labels(const struct unit_writer *writer, const struct block *block);

/* Changes whenever the helper changes the watched PCs, which it may do in the middle of a call. */
uint32_t jitsym__sites_serial(void);

/* For a block that was encoded before the latest such change. Call it after the block is listed. */
void jitsym__sites_report_added(const struct block *block);

/* Call it before the change takes the block off the list. */
void jitsym__sites_report_removed(const struct block *block, const struct change *change);

#endif
