/* Builds the entries that take the place of one that a change touches. */
#ifndef JITSYM_GDB_REBUILD_H
#define JITSYM_GDB_REBUILD_H

#include "block/change.h"
#include "gdb/entry.h"

struct rebuild {
    const struct change *change;
    size_t entry_count; /* of all successors so far */
    bool absorbed;      /* one of them holds the added block */
};

/*
 * Dooms the entry and gives it successors, if the change removes one of its blocks or adds one
 * between two of them. Without memory, it is doomed with no successor.
 */
int jitsym__rebuild(struct rebuild *rebuild, struct entry *entry);

void jitsym__drop_successors(struct entry *entry);

#endif
