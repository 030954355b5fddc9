#include "gdb/listing.h"

#include "gdb/debugger.h"
#include "gdb/descriptor.h"
#include "gdb/helper.h"
#include "gdb/state.h"
#include "gdb/traps.h"
#include "gdb/wishes.h"

#include <stdatomic.h>

bool jitsym__listing_is_unwatched(void)
{
    return !jitsym__debugger_attached() || jitsym__helper_is_filtering();
}

bool jitsym__listing_may_hold_breakpoints(const struct entry *entry)
{
    return jitsym__debugger_attached() &&
           (entry->state == ENTRY_ANNOUNCED || helper_has_copy(entry));
}

bool jitsym__listing_is_editable(const struct entry *entry)
{
    return !entry->never_merges && !jitsym__listing_may_hold_breakpoints(entry);
}

static bool any_block(const struct entry *entry, bool (*test)(const struct block *block))
{
    struct file_cursor cursor = {0};
    for (const struct block *block; (block = file_next(&entry->file, &cursor));) {
        if (test(block))
            return true;
    }
    return false;
}

bool jitsym__listing_holds_breakpoint(const struct entry *entry)
{
    return jitsym__listing_may_hold_breakpoints(entry) &&
           any_block(entry, jitsym__traps_has_breakpoint);
}

static bool is_wanted(const struct entry *entry)
{
    return !jitsym__helper_is_filtering() ||
           any_block(entry, entry->is_code ? jitsym__helper_wants : jitsym__wishes_match);
}

/*
 * gdb keeps a retired entry's breakpoints in place until the next entry arrives. If that one holds
 * them all, other threads miss no hit.
 */
void jitsym__listing_publish(struct entry *chain)
{
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        if (entry->holds_breakpoints)
            jitsym__descriptor_announce(entry);
    }
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        if (!entry->holds_breakpoints && (entry->state != ENTRY_QUIET || is_wanted(entry)))
            jitsym__descriptor_announce(entry);
    }
}

void jitsym__listing_edited(struct entry *entry)
{
    /* The serial changes first, so that a copy from any moment of the edit counts as an old one. */
    uint64_t old_serial = entry->serial;
    entry->serial = ++jitsym__gdb.last_serial;
    atomic_signal_fence(memory_order_seq_cst);
    /* Without a debugger these calls cost nothing, and one that we cannot see stays right. */
    if (entry->state == ENTRY_ANNOUNCED || jitsym__helper_has_copied(old_serial)) {
        jitsym__descriptor_retire(entry);
        jitsym__descriptor_announce(entry);
    }
}

void jitsym__listing_retire(struct entry *const *entries, size_t count)
{
    bool any_copy_is_stale = false;
    for (size_t i = 0; i < count; i++) {
        /* gdb would lift a copy's breakpoints at once, and other threads would miss hits. */
        if (entries[i]->state == ENTRY_QUIET && jitsym__listing_holds_breakpoint(entries[i]))
            jitsym__descriptor_announce(entries[i]);
        any_copy_is_stale |= helper_has_copy(entries[i]);
        jitsym__descriptor_retire(entries[i]);
        jitsym__entry_free(entries[i]);
    }
    if (any_copy_is_stale)
        jitsym__descriptor_wake_debugger();
}

void jitsym__listing_blank(struct entry *entry, const struct change *change)
{
    struct file_cursor cursor = jitsym__debugger_file_seek(&entry->file, change->low);
    while (jitsym__entry_find_removed(entry, change, &cursor))
        jitsym__debugger_file_remove(&entry->file, &cursor);
    jitsym__listing_edited(entry);
}
