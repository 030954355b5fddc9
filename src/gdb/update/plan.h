/*
 * Applies one change to the table of entries. First a plan does all the allocating, unseen by the
 * debugger, and then steps that cannot fail carry it out. Entries that no debugger has read change
 * in place, and the others are replaced.
 */
#ifndef JITSYM_GDB_UPDATE_PLAN_H
#define JITSYM_GDB_UPDATE_PLAN_H

#include "gdb/list/entry.h"

/* All zero between changes, but for the memory that the addition keeps. */
struct plan {
    struct entry *touched; /* a chain of the entries that lose blocks or are replaced */
    /* The added block grows an entry in place, joins a successor, or gets its own entry. */
    struct entry *grown;
    struct file_addition addition;
    struct entry *rebuilt_with_added;
    struct entry *added;
    uint32_t sites_serial;
    bool is_added_unseen; /* no debugger will hear of it now */
};

/* Returns 0 or -ENOMEM. */
int jitsym__plan_make(struct plan *plan, const struct change *change, bool never_merges);

void jitsym__plan_cancel(struct plan *plan);

/*
 * The steps, in the order in which to call them. A new block that no debugger will hear of is added
 * first, so that a core file has it throughout a move. Any other is added last, once gdb has lifted
 * the old breakpoints.
 */
void jitsym__plan_add_unseen(struct plan *plan);
void jitsym__plan_remove(struct plan *plan, const struct change *change);
void jitsym__plan_add_seen(struct plan *plan, const struct change *change);

/*
 * A shorter way for the usual change, in which a block comes above all others and no debugger is
 * there. If the first call returns true, the second or jitsym__plan_cancel() must follow.
 */
bool jitsym__plan_make_append(struct plan *plan, const struct change *change);
void jitsym__plan_append(struct plan *plan);

#endif
