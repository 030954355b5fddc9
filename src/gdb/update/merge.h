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
 * For a new entry that holds a breakpoint. Where it is safe and many such entries lie together, it
 * merges them. Otherwise it merges the small entries below, which will get no more neighbours.
 */
void jitsym__merge_beside_breakpoint(size_t position);

/*
 * After a removal in place: if most of the entry's blocks are gone, rewrites it together with its
 * small neighbours.
 */
void jitsym__merge_if_thin(const struct entry *entry);

#endif
