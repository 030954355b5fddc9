/*
 * Keeps entries few, since each one slows every later notification down. Without memory, these do
 * nothing.
 */
#ifndef JITSYM_GDB_UPDATE_MERGE_H
#define JITSYM_GDB_UPDATE_MERGE_H

#include "gdb/list/entry.h"

/* For an entry that was just added under a debugger. */
void jitsym__merge_around(size_t position);

/* The same for one with a breakpoint: the small ones below it will get no more neighbours. */
void jitsym__merge_below(size_t position);

/* After a removal in place: makes an entry that is mostly dead anew, with its small neighbours. */
void jitsym__merge_if_thin(const struct entry *entry);

#endif
