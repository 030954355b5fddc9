/*
 * What the debugger must be told when an entry comes, changes or goes. That depends on whether it
 * knows the entry, has the helper's copy of it, or neither. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_ANNOUNCE_H
#define JITSYM_GDB_BREAKPOINTS_ANNOUNCE_H

#include "gdb/list/entry.h"

/* Whether an entry can come or change without stopping a debugger. */
bool jitsym__announce_is_free(void);

/* For a chain of siblings that was just put on the list. */
void jitsym__announce_added(struct entry *chain);

/* After a change in place. */
void jitsym__announce_edited(struct entry *entry);

/* For entries that were just taken off the list, which this frees. */
void jitsym__announce_removed(struct entry *const *entries, size_t count);

/* Removes the change's blocks in place. It must leave one. Needs no memory. */
void jitsym__announce_blanked(struct entry *entry, const struct change *change);

/*
 * Replaces `count` of the table's entries by a chain of siblings, for which it must have room,
 * tells the debugger, and frees the old ones.
 */
void jitsym__announce_replaced(size_t position, size_t count, struct entry *chain);

#endif
