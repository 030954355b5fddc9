/*
 * The library's side of the helper script. While that filters, an entry that no breakpoint could
 * match stays quiet: it is on the list, but gdb is not told. At each stop the helper loads copies
 * of the quiet entries as ordinary symbol files, and it drops a copy at the first notification
 * after its entry has gone or was announced. Every call needs the process lock.
 */
#ifndef JITSYM_GDB_HELPER_H
#define JITSYM_GDB_HELPER_H

#include "gdb/entry.h"

/* Before every change to the list. Announces the quiet entries, once the helper stops filtering. */
void jitsym__helper_catch_up(void);

void jitsym__helper_announce_all(void);

/* A debugger that follows a fork reads the child's whole list. */
void jitsym__helper_forget_parent(void);

/* Before an entry of real blocks is listed. It is quiet until it is announced. */
void jitsym__helper_admit(struct entry *entry);

/* Whether gdb must hear of these blocks at once. Without the helper, always. */
bool jitsym__helper_wants(struct block_list list);

bool jitsym__helper_has_copy(const struct entry *entry);

#endif
