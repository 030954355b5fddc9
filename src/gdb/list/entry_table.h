/*
 * The entries that describe real code, of all contexts. They are in address order, here and on the
 * debugger's list. Each holds only neighbouring blocks, since gdb's look-ups go wrong if one
 * entry's section spans another's code.
 */
#ifndef JITSYM_GDB_LIST_ENTRY_TABLE_H
#define JITSYM_GDB_LIST_ENTRY_TABLE_H

#include "gdb/list/state.h"

/* NULL past either end. */
static inline struct entry *entry_table_at(size_t position)
{
    return position < jitsym__gdb.table.count ? jitsym__gdb.table.items[position] : NULL;
}

/* The first entry with a block that starts at or after the address; the count if none. */
size_t jitsym__entry_table_seek(uint64_t address);

size_t jitsym__entry_table_position(const struct entry *entry);

#endif
