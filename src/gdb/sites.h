/*
 * The host addresses of the guest PCs that `jitsym break` watches, as labels in one entry. gdb then
 * keeps one ordinary breakpoint for each guest PC. Nothing here allocates.
 */
#ifndef JITSYM_GDB_SITES_H
#define JITSYM_GDB_SITES_H

#include "core/change.h"
#include "elf/blocks.h"

bool jitsym__has_site(const struct block *block);

/* Notes blocks that came, or with a change, those of them that it removes. */
void jitsym__sites_note(struct block_list list, const struct change *change);

/* Replaces the entry, if the noted blocks or the helper changed the sites. */
void jitsym__sites_update(void);

void jitsym__sites_drop(void);

#endif
