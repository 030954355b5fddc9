#include "gdb/list/entry_table.h"

static int has_block_from(const void *slot, const void *address)
{
    return (*(struct entry *const *)slot)->file.last_start >= *(const uint64_t *)address;
}

size_t jitsym__entry_table_seek(uint64_t address)
{
    /* Most caches grow upwards. */
    if (!jitsym__gdb.table.count || !has_block_from(&vector_last(&jitsym__gdb.table), &address))
        return jitsym__gdb.table.count;
    return vector_first_above(&jitsym__gdb.table, &address, has_block_from);
}

size_t jitsym__entry_table_position(const struct entry *entry)
{
    /* Another entry ends at the same address only while a block is being evicted. */
    size_t position = jitsym__entry_table_seek(entry->file.last_start);
    while (entry_table_at(position) != entry)
        position++;
    return position;
}
