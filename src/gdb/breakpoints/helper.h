/*
 * The library's side of the helper script. While that filters, an entry that no breakpoint could
 * match stays quiet: it is on the list, but gdb is not told. At each stop the helper loads copies
 * of the quiet entries as ordinary symbol files, and it drops a copy at the first notification
 * after its entry has gone or was announced. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_HELPER_H
#define JITSYM_GDB_BREAKPOINTS_HELPER_H

#include "gdb/list/entry.h"

/* Before every change to the list. Announces the quiet entries, once the helper stops filtering. */
void jitsym__helper_catch_up(void);

/* A debugger that follows a fork reads the child's whole list. */
void jitsym__helper_forget_parent(void);

bool jitsym__helper_is_filtering(void);

/* Before an entry is listed. While the helper filters, it is quiet until it is announced. */
void jitsym__helper_admit(struct entry *entry);

/* Whether gdb must hear of this block at once. Without the helper, always. */
bool jitsym__helper_wants(const struct block *block);

/* Whether gdb has a copy of what a quiet entry was at that serial. */
bool jitsym__helper_has_copied(uint64_t serial);

static inline bool helper_has_copy(const struct entry *entry)
{
    return entry->state == ENTRY_QUIET && jitsym__helper_has_copied(entry->serial);
}

#endif
