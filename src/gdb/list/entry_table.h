/*
 * The entries of real blocks, of all contexts, in address order here and on the descriptor list.
 * Each holds blocks that are neighbours, so no entry's section spans another's block.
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
