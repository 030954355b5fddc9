#include "gdb/table.h"

#include "gdb/descriptor.h"
#include "gdb/helper.h"
#include "gdb/listing.h"

static int has_block_from(const void *slot, const void *address)
{
    return (*(struct entry *const *)slot)->file.last_start >= *(const uint64_t *)address;
}

size_t jitsym__table_seek(uint64_t address)
{
    /* Most caches grow upwards. */
    if (!jitsym__gdb.table.count || !has_block_from(&vector_last(&jitsym__gdb.table), &address))
        return jitsym__gdb.table.count;
    return vector_first_above(&jitsym__gdb.table, &address, has_block_from);
}

size_t jitsym__table_position(const struct entry *entry)
{
    /* Another entry ends at the same address only while a block is being evicted. */
    size_t position = jitsym__table_seek(entry->file.last_start);
    while (table_entry(position) != entry)
        position++;
    return position;
}

void jitsym__table_replace(size_t position, size_t count, struct entry *chain)
{
    struct entry *following = table_entry(position + count);
    struct jit_code_entry *after = following ? &following->link : &jitsym__gdb.last.link;
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        entry->is_code = true;
        jitsym__helper_admit(entry);
    }
    jitsym__descriptor_splice(count ? table_entry(position)->link.prev_entry : after->prev_entry,
                              chain, after);

    /* The old ones go first: gdb can crash while two entries describe one block. */
    if (count)
        jitsym__listing_retire(&jitsym__gdb.table.items[position], count);
    jitsym__listing_publish(chain);
    for (struct entry *entry = chain; entry; entry = entry->sibling, count = 0)
        vector_splice(&jitsym__gdb.table, position++, count, &entry, 1);
    vector_splice(&jitsym__gdb.table, position, count, NULL, 0);
}
