/*
 * A code cache in a static array lies inside a section of the program. Of two sections that
 * overlap, gdb looks addresses up only in the one that starts lower, where it finds the array's
 * name. An entry whose section starts a byte below the program's takes that one's place, and gdb
 * then goes by the blocks' DWARF. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_STATIC_CACHE_H
#define JITSYM_GDB_STATIC_CACHE_H

#include "block/block.h"
#include "util/log.h"

/*
 * Call it before a block is listed. If the block lies in a section of the program, this covers that
 * section, or else warns once that it cannot. Returns 0 or -ENOMEM.
 */
int jitsym__static_cache_check(const struct block *block, const struct logger *log);

void jitsym__static_cache_drop_all(void);

#endif
