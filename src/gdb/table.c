#include "gdb/table.h"

#include "gdb/debugger.h"
#include "gdb/descriptor.h"
#include "gdb/helper.h"
#include "util/sorted.h"

static VECTOR(struct entry *) slots;

struct entry_table jitsym__table(void)
{
    return (struct entry_table){slots.items, slots.count};
}

static int has_block_from(const void *slot, const void *address)
{
    struct block_list list = (*(struct entry *const *)slot)->list;
    return list.blocks[list.count - 1]->start >= *(const uint64_t *)address;
}

size_t jitsym__table_seek(uint64_t address)
{
    struct entry_table table = jitsym__table();
    if (!table.count || !has_block_from(&table.entries[table.count - 1], &address))
        return table.count;
    return first_above(table.entries, table.count, sizeof(void *), &address, has_block_from);
}

bool jitsym__table_reserve(size_t more)
{
    return vector_reserve(&slots, more);
}

/*
 * gdb keeps a retired entry's breakpoints in place until the next entry arrives. If that one holds
 * them all, other threads miss no hit.
 */
static void publish(struct entry *chain)
{
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        if (entry->holds_breakpoints)
            jitsym__announce(entry);
    }
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        if (!entry->holds_breakpoints &&
            (entry->state != ENTRY_QUIET || jitsym__helper_wants(entry->list)))
            jitsym__announce(entry);
    }
}

static void retire_and_free(struct entry **entries, size_t count)
{
    bool any_copy_is_stale = false;
    for (size_t i = 0; i < count; i++) {
        /* gdb would lift a copy's breakpoints at once, and other threads would miss hits. */
        if (entries[i]->state == ENTRY_QUIET && jitsym__entry_holds_breakpoint(entries[i]))
            jitsym__announce(entries[i]);
        any_copy_is_stale |= jitsym__helper_has_copy(entries[i]);
        jitsym__retire(entries[i]);
        jitsym__entry_free(entries[i]);
    }
    if (any_copy_is_stale)
        jitsym__wake_debugger();
}

void jitsym__table_replace(size_t position, size_t count, struct entry *chain)
{
    struct entry_table table = jitsym__table();
    struct entry **old = table.entries + position;
    size_t following = table.count - position - count;
    size_t added = 0;
    for (struct entry *entry = chain; entry; entry = entry->sibling, added++)
        jitsym__helper_admit(entry);

    struct jit_code_entry *after = following ? &old[count]->link : &jitsym__last_entry.link;
    jitsym__splice(count ? old[0]->link.prev_entry : after->prev_entry, chain, after);

    /* The old ones go first: gdb can crash while two entries describe one block. */
    retire_and_free(old, count);
    publish(chain);

    if (following && added != count)
        memmove(old + added, old + count, following * sizeof(void *));
    for (struct entry *entry = chain; entry; entry = entry->sibling)
        *old++ = entry;
    slots.count = position + added + following;
}

void jitsym__table_free(void)
{
    vector_free(&slots);
}
