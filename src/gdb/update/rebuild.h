/* Builds the entries that take the place of one that cannot change in place. */
#ifndef JITSYM_GDB_UPDATE_REBUILD_H
#define JITSYM_GDB_UPDATE_REBUILD_H

#include "gdb/list/entry.h"

struct rebuild {
    const struct change *change;
    size_t entry_count; /* of all successors so far */
    bool has_added;     /* one of them holds the added block */
};

/*
 * Marks the entry as replaced and gives it successors, if the change removes one of its blocks or
 * adds one between two of them. With `takes_added`, a successor has the added block in any case.
 * Returns 0 or -ENOMEM.
 */
int jitsym__rebuild_entry(struct rebuild *rebuild, struct entry *entry, bool takes_added);

/* Frees the entry's successors, so that it stays after all. */
void jitsym__rebuild_cancel(struct entry *entry);

#endif
