/* Keeps entries few, since each one slows every later notification down. */
#ifndef JITSYM_GDB_MERGE_H
#define JITSYM_GDB_MERGE_H

#include <stddef.h>

/* Call it with the position of an entry that was just added. Without memory it does nothing. */
void jitsym__merge_around(size_t position);

#endif
