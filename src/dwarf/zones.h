/*
 * A zone is a lexical block of our own inside a function's DIE. It says where the guest's
 * registers are, if anywhere, and has the variables whose type changes. Or it sets a statement
 * apart: of a line's statements in one block, gdb breaks only at the first.
 */
#ifndef JITSYM_DWARF_ZONES_H
#define JITSYM_DWARF_ZONES_H

#include "dwarf/unit_writer.h"

/* Goes through a stretch once, in the order of its offsets. */
struct zones {
    const struct unit_writer *writer;
    const struct block *block;
    const struct stretch *stretch;
    uint32_t offset;   /* up to which they are written */
    size_t mark, insn; /* the next ones to look at */
    size_t depth;      /* of the open DIE */
};

static inline bool has_register_zones(const struct unit_writer *writer, const struct block *block)
{
    return block->flags & (BLOCK_STALE_REGISTERS | BLOCK_VARIABLES_IN_ZONES) &&
           has_registers(writer, block);
}

static inline struct zones zones_begin(const struct unit_writer *writer, const struct block *block,
                                       const struct stretch *stretch, uint32_t offset)
{
    return (struct zones){writer, block, stretch, offset, 0, 0, 0};
}

void jitsym__zones_put(struct zones *zones, uint32_t end);

/* Writes those that lie before `end`, as children of the open DIE. */
static inline void zones_put_up_to(struct zones *zones, uint32_t end, size_t depth)
{
    zones->depth = depth;
    if ((zones->writer->naming == NAMING_GDB && zones->stretch->insn_count) ||
        (zones->writer->naming != NAMING_PERF && zones->block->flags & BLOCK_VARIABLES_IN_ZONES))
        jitsym__zones_put(zones, end);
}

#endif
