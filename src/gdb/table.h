/*
 * The entries of real blocks, of all contexts, in address order here and on the descriptor list.
 * Each holds blocks that are neighbours, so no entry's section spans another's block.
 */
#ifndef JITSYM_GDB_TABLE_H
#define JITSYM_GDB_TABLE_H

#include "gdb/entry.h"

struct entry_table {
    struct entry **entries;
    size_t count;
};

struct entry_table jitsym__table(void);

/* The first entry with a block that starts at or after the address; the count if none. */
size_t jitsym__table_seek(uint64_t address);

bool jitsym__table_reserve(size_t more);

/*
 * Replaces `count` entries by a chain of siblings, for which there must be room, tells the
 * debugger, and frees the old ones.
 */
void jitsym__table_replace(size_t position, size_t count, struct entry *chain);

/* For an empty table. */
void jitsym__table_free(void);

#endif
