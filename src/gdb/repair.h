/*
 * When a block is added over a live one, its code is already in place, and gdb lifts the old
 * block's breakpoints by writing the old bytes over it. This puts the new ones back.
 */
#ifndef JITSYM_GDB_REPAIR_H
#define JITSYM_GDB_REPAIR_H

#include "core/change.h"

struct snapshot {
    const struct change *change;
    unsigned char *code; /* NULL where there is nothing to fear */
};

struct snapshot jitsym__snapshot_before_eviction(const struct change *change);

/* Frees the snapshot. Code that is not writable stays as gdb left it. */
void jitsym__repair_from(struct snapshot *snapshot);

#endif
