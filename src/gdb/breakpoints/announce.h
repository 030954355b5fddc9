/*
 * Tells the debugger when an entry is added, changed or removed. What it must hear depends on
 * whether it has read the entry itself, has the helper's copy of it, or has neither. Every call
 * needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_ANNOUNCE_H
#define JITSYM_GDB_BREAKPOINTS_ANNOUNCE_H

#include "gdb/list/entry.h"

/* Whether an entry can come or change without stopping a debugger. */
bool jitsym__announce_is_free(void);

/*
 * Announces those of the entries that the debugger must hear of now. They were just put on the
 * list, and are linked by `sibling`.
 */
void jitsym__announce_added(struct entry *chain);

/* Call it after an entry was changed in place. A debugger that has read it reads it again. */
void jitsym__announce_edited(struct entry *entry);

/* Makes the debugger forget entries that were just taken off the list, and frees them. */
void jitsym__announce_removed(struct entry *const *entries, size_t count);

/*
 * Blanks the blocks that the change removes, without rewriting the entry. At least one block must
 * remain. Needs no memory.
 */
void jitsym__announce_blanked(struct entry *entry, const struct change *change);

/*
 * Replaces `count` of the table's entries by a chain of new ones, tells the debugger, and frees the
 * old ones. The table must already have room for the chain.
 */
void jitsym__announce_replaced(size_t position, size_t count, struct entry *chain);

#endif
