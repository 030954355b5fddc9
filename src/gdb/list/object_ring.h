/*
 * How a JIT's own object is on the debugger's list.
 *
 * Its functions are in entries like any other blocks, one entry for each run of neighbours. So the
 * table stays in order, and no other entry can span them. But the debugger does not get those
 * entries' own files: the first shows it the object, and the others an empty file. They form a
 * ring, and never merge or change.
 *
 * An object cannot be edited. So once one of its functions goes, the ring is dissolved, and the
 * other functions are shown by their records. Every call needs LOCK_OUTPUTS, and none needs memory.
 */
#ifndef JITSYM_GDB_LIST_OBJECT_RING_H
#define JITSYM_GDB_LIST_OBJECT_RING_H

#include "block/object.h"
#include "gdb/list/entry.h"

/* Makes a ring of a chain of new entries. The object must outlive it. */
void jitsym__object_ring_make(struct entry *chain, const struct object *object);

static inline bool is_in_ring_with_others(const struct entry *entry)
{
    return entry->next_in_ring && entry->next_in_ring != entry;
}

/*
 * Takes the object from the debugger, and announces the entries' own files, except for those that
 * are about to be replaced. Does nothing for an entry that is in no ring.
 */
void jitsym__object_ring_dissolve(struct entry *entry);

#endif
