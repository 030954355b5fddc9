/*
 * While a context's gdb output is off, each of its unwinding regions is shown to the debugger as
 * one large function, so that backtraces still cross it. While the output is on they are taken off
 * the list, since they would hide the blocks. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_REGION_ENTRIES_H
#define JITSYM_GDB_REGION_ENTRIES_H

#include "util/ranges.h"

/* The entries of one context's regions. All zero is empty. */
struct region_entries {
    struct region_entry *first;
    bool are_shown;
};

/* Makes an entry for the region, and frees `debug_frame`. Returns 0 or -ENOMEM. */
int jitsym__region_entries_add(struct region_entries *entries, struct range region,
                               struct buffer *debug_frame);

/* These need no memory. */
void jitsym__region_entries_remove(struct region_entries *entries, struct range region);
void jitsym__region_entries_show(struct region_entries *entries, bool shown);

#endif
