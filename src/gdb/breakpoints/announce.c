#include "gdb/breakpoints/announce.h"

#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/helper.h"
#include "gdb/breakpoints/wanted.h"
#include "gdb/list/debugger.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/entry_table.h"

#include <stdatomic.h>

bool jitsym__announce_is_free(void)
{
    return !jitsym__debugger_attached() || jitsym__helper_is_filtering();
}

static bool is_wanted(const struct entry *entry)
{
    return !jitsym__helper_is_filtering() ||
           jitsym__entry_any_block(entry, entry->is_code ? jitsym__helper_wants
                                                         : jitsym__wanted_by_pattern);
}

/*
 * gdb keeps a retired entry's breakpoints in place until the next entry arrives. If that one holds
 * them all, other threads miss no hit.
 */
void jitsym__announce_added(struct entry *chain)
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

void jitsym__announce_edited(struct entry *entry)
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

void jitsym__announce_removed(struct entry *const *entries, size_t count)
{
    bool any_copy_is_stale = false;
    for (size_t i = 0; i < count; i++) {
        /* gdb would lift a copy's breakpoints at once, and other threads would miss hits. */
        if (entries[i]->state == ENTRY_QUIET && jitsym__entry_status_holds_breakpoint(entries[i]))
            jitsym__descriptor_announce(entries[i]);
        any_copy_is_stale |= helper_has_copy(entries[i]);
        jitsym__descriptor_retire(entries[i]);
        jitsym__entry_free(entries[i]);
    }
    if (any_copy_is_stale)
        jitsym__descriptor_wake_debugger();
}

void jitsym__announce_blanked(struct entry *entry, const struct change *change)
{
    struct file_cursor cursor = jitsym__debugger_file_seek(&entry->file, change->low);
    while (jitsym__entry_find_removed(entry, change, &cursor))
        jitsym__debugger_file_remove(&entry->file, &cursor);
    jitsym__announce_edited(entry);
}

void jitsym__announce_replaced(size_t position, size_t count, struct entry *chain)
{
    struct entry *following = entry_table_at(position + count);
    struct jit_code_entry *after = following ? &following->link : &jitsym__gdb.last.link;
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        entry->is_code = true;
        jitsym__helper_admit(entry);
    }
    /*
     * Not entry_table_at(), whose NULL would make gcc give this function a cold part. lldb 19 then
     * disassembles all the code between the two parts at each announcement.
     */
    struct jit_code_entry *first = count ? &jitsym__gdb.table.items[position]->link : after;
    jitsym__descriptor_splice(first->prev_entry, chain, after);

    /* The old ones go first: gdb can crash while two entries describe one block. */
    if (count)
        jitsym__announce_removed(&jitsym__gdb.table.items[position], count);
    jitsym__announce_added(chain);
    for (struct entry *entry = chain; entry; entry = entry->sibling, count = 0)
        vector_splice(&jitsym__gdb.table, position++, count, &entry, 1);
    vector_splice(&jitsym__gdb.table, position, count, NULL, 0);
}
