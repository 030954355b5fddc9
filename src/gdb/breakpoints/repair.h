/*
 * When a block is added over a live one, or moved, its new code is already in place. gdb damages
 * that code when it lifts the old breakpoints, by writing back the old bytes. It also knows nothing
 * of traps that were copied with a moved block. A snapshot of the new code undoes both.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_REPAIR_H
#define JITSYM_GDB_BREAKPOINTS_REPAIR_H

#include "block/change.h"
#include "util/log.h"

struct snapshot {
    const struct change *change;
    unsigned char *code; /* NULL if no damage is possible; the caller frees it */
    int read_error;      /* of a moved block's old place */
};

/* Call it before gdb hears of the change. Returns 0 or -ENOMEM. */
int jitsym__repair_take_snapshot(struct snapshot *snapshot, const struct change *change);

/* Restores the code once gdb has lifted the old breakpoints. Logs what it cannot put right. */
void jitsym__repair_from_snapshot(const struct snapshot *snapshot, const struct logger *log);

#endif
