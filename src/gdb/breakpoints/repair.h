/*
 * When a block is added over a live one, or moved, its code is already in place. gdb then lifts the
 * old breakpoints by writing the old bytes, and knows nothing of traps that were copied.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_REPAIR_H
#define JITSYM_GDB_BREAKPOINTS_REPAIR_H

#include "block/change.h"
#include "util/log.h"

struct snapshot {
    const struct change *change;
    unsigned char *code; /* NULL where there is nothing to fear; the caller frees it */
    int read_error;      /* of a moved block's old place */
};

/* Before gdb hears of the change. Returns 0 or -ENOMEM. */
int jitsym__repair_take_snapshot(struct snapshot *snapshot, const struct change *change);

/* After gdb has lifted the old breakpoints. Logs what it cannot put right. */
void jitsym__repair_from_snapshot(const struct snapshot *snapshot, const struct logger *log);

#endif
