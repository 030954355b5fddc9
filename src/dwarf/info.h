/* Blocks as the DIEs of a compilation unit in .debug_info, with their lines. */
#ifndef JITSYM_DWARF_INFO_H
#define JITSYM_DWARF_INFO_H

#include "block/block_list.h"
#include "dwarf/unit_writer.h"

/* The header and the unit's own DIE. Its length and the offset of its lines are left 0. */
void jitsym__info_begin_unit(const struct unit_writer *writer, struct block_list list);

/* Before each block: what it shares with others, unless the unit has that already. */
void jitsym__info_put_shared(const struct unit_writer *writer, const struct block *block);

/* `name` is an offset in .debug_str at which block_name() stands, or 0. */
void jitsym__info_put_block(const struct unit_writer *writer, const struct block *block,
                            uint32_t name);

#endif
