/* The library's side of jitsym-gdb.py. Every call needs the process lock. */
#ifndef JITSYM_GDB_HELPER_H
#define JITSYM_GDB_HELPER_H

#include "elf/blocks.h"

/* Around every change to the descriptor list, so that the helper's call knows what is safe. */
void jitsym__helper_enter(void);
void jitsym__helper_leave(void);

/* Whether gdb must hear of these blocks at once. Without the helper, always. */
bool jitsym__helper_wants(struct block_list list);

#endif
