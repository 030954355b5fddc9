/*
 * Merges neighbouring entries, since each one on the list makes every later announcement slower.
 * Without memory, these calls do nothing.
 */
#ifndef JITSYM_GDB_UPDATE_MERGE_H
#define JITSYM_GDB_UPDATE_MERGE_H

#include "gdb/list/entry.h"

/* Merges an entry that was just added under a debugger with its small neighbours. */
void jitsym__merge_around(size_t position);

/*
 * For a new entry that holds a breakpoint, and so must stay as it is: merges the small entries
 * below it, which will get no more neighbours.
 */
void jitsym__merge_below(size_t position);

/*
 * After a removal in place: if most of the entry's blocks are gone, rewrites it together with its
 * small neighbours.
 */
void jitsym__merge_if_thin(const struct entry *entry);

#endif
