/*
 * The filter that the helper switches on while the process runs. An entry that no breakpoint could
 * match then stays quiet: it is on the list, but gdb is not told. At a stop the helper loads copies
 * of the quiet entries as ordinary symbol files. It drops a copy at the first announcement after
 * its entry was removed or announced. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_HELPER_H
#define JITSYM_GDB_BREAKPOINTS_HELPER_H

#include "gdb/list/entry.h"

/*
 * Call it before every change to the list. If the helper has stopped filtering, this announces the
 * entries that were kept quiet.
 */
void jitsym__helper_catch_up(void);

/* In a forked child, ends the filtering: a debugger that follows a fork reads the whole list. */
void jitsym__helper_forget_parent(void);

bool jitsym__helper_is_filtering(void);

/*
 * Call it before an entry is listed. It gives the entry a serial, and makes it quiet if the helper
 * is filtering.
 */
void jitsym__helper_admit(struct entry *entry);

/* Whether gdb must hear of this block at once. Without the helper, always. */
bool jitsym__helper_wants(const struct block *block);

/* Whether the helper has loaded a copy of the quiet entry that had this serial. */
bool jitsym__helper_has_copied(uint64_t serial);

static inline bool helper_has_copy(const struct entry *entry)
{
    return entry->state == ENTRY_QUIET && jitsym__helper_has_copied(entry->serial);
}

#endif
