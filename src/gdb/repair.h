/*
 * When a block is added over a live one, or moved, its code is already in place. gdb then lifts the
 * old breakpoints by writing the old bytes, and knows nothing of traps that were copied.
 */
#ifndef JITSYM_GDB_REPAIR_H
#define JITSYM_GDB_REPAIR_H

#include "core/change.h"

struct snapshot {
    const struct change *change;
    unsigned char *code; /* NULL where there is nothing to fear */
};

/* Before gdb hears of the change. */
struct snapshot jitsym__snapshot_new_code(const struct change *change);

/* After gdb has lifted the old breakpoints. Code that is not writable stays as it is. */
void jitsym__repair_from(struct snapshot *snapshot);

#endif
