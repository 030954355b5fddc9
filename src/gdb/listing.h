/*
 * What the debugger must be told when an entry comes, changes or goes. That depends on whether it
 * knows the entry, has the helper's copy of it, or neither. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_LISTING_H
#define JITSYM_GDB_LISTING_H

#include "gdb/entry.h"

/* Whether an entry can come or change without stopping a debugger. */
bool jitsym__listing_is_unwatched(void);

/* Whether it can change in place at no cost: no debugger that we can see has read it. */
bool jitsym__listing_is_editable(const struct entry *entry);

bool jitsym__listing_may_hold_breakpoints(const struct entry *entry);

/* Costs a system call for each block, where a debugger has read the entry. */
bool jitsym__listing_holds_breakpoint(const struct entry *entry);

/* For a chain of siblings that was just put on the list. */
void jitsym__listing_publish(struct entry *chain);

/* After a change in place. */
void jitsym__listing_edited(struct entry *entry);

/* For entries that were just taken off the list, which this frees. */
void jitsym__listing_retire(struct entry *const *entries, size_t count);

/* Removes the change's blocks in place. It must leave one. Needs no memory. */
void jitsym__listing_blank(struct entry *entry, const struct change *change);

#endif
