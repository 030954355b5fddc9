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
    bool are_needed;
};

static inline bool has_register_zones(const struct unit_writer *writer, const struct block *block)
{
    return block->flags & (BLOCK_STALE_REGISTERS | BLOCK_VARIABLES_IN_ZONES) &&
           has_registers(writer, block);
}

static inline bool needs_zones(const struct unit_writer *writer, const struct block *block)
{
    uint16_t reasons = BLOCK_VARIABLES_IN_ZONES;
    if (writer->naming == NAMING_GDB)
        reasons |= BLOCK_STALE_REGISTERS | BLOCK_HAS_SECOND_PARTS;
    return writer->naming != NAMING_PERF && block->flags & reasons;
}

static inline struct zones zones_begin(const struct unit_writer *writer, const struct block *block,
                                       const struct stretch *stretch, uint32_t offset)
{
    /* An instruction's registers cannot be stale in a stretch that has no instruction. */
    bool are_needed = needs_zones(writer, block) &&
                      (stretch->insn_count || block->flags & BLOCK_VARIABLES_IN_ZONES);
    return (struct zones){writer, block, stretch, offset, .are_needed = are_needed};
}

void jitsym__zones_put(struct zones *zones, uint32_t end);

/* Writes those that lie before `end`, as children of the open DIE. */
static inline void zones_put_up_to(struct zones *zones, uint32_t end, size_t depth)
{
    zones->depth = depth;
    if (zones->are_needed)
        jitsym__zones_put(zones, end);
}

#endif
