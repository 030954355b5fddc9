/* Keeps entries few, since each one slows every later notification down. */
#ifndef JITSYM_GDB_MERGE_H
#define JITSYM_GDB_MERGE_H

#include <stddef.h>

/* Each takes the position of an entry that was just added, and does nothing without memory. */
void jitsym__merge_around(size_t position);

/* For an entry with a breakpoint: the small ones below it will get no more neighbours. */
void jitsym__merge_below(size_t position);

#endif
