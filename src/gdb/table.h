/*
 * The entries of real blocks, of all contexts, in address order here and on the descriptor list.
 * Each holds blocks that are neighbours, so no entry's section spans another's block.
 */
#ifndef JITSYM_GDB_TABLE_H
#define JITSYM_GDB_TABLE_H

#include "gdb/state.h"

/* NULL past either end. */
static inline struct entry *table_entry(size_t position)
{
    return position < jitsym__gdb.table.count ? jitsym__gdb.table.items[position] : NULL;
}

/* The first entry with a block that starts at or after the address; the count if none. */
size_t jitsym__table_seek(uint64_t address);

size_t jitsym__table_position(const struct entry *entry);

/*
 * Replaces `count` entries by a chain of siblings, for which the table must have room, tells the
 * debugger, and frees the old ones.
 */
void jitsym__table_replace(size_t position, size_t count, struct entry *chain);

#endif
