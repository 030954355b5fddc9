/*
 * Where a block's guest instructions are. A *start* is an entry at which the guest can stop. Those
 * without host code share their address with the next one, or at the block's end with the last.
 */
#ifndef JITSYM_TOOL_SERVE_INSTRUCTIONS_H
#define JITSYM_TOOL_SERVE_INSTRUCTIONS_H

#include "block/block.h"

#define NO_INSTRUCTION UINT32_MAX

static inline bool instruction_is_start(const struct block *block, uint32_t index)
{
    return insn_is_start(&block_insns(block)[index]) && !(block->flags & BLOCK_CONTINUES);
}

/* The host address at which that entry stops. */
static inline uint64_t instruction_address(const struct block *block, uint32_t index)
{
    const struct jitsym_insn *insns = block_insns(block);
    if (insns[index].host_offset < block->size)
        return block->start + insns[index].host_offset;
    while (index-- &&
           (insns[index].host_offset >= block->size || insns[index].flags & JITSYM_INSN_NO_PC))
        continue;
    return block->start + (index == NO_INSTRUCTION ? 0 : insns[index].host_offset);
}

/* The first start at the address, from an index on. */
static inline uint32_t instruction_starting_at(const struct block *block, uint64_t address,
                                               uint32_t from)
{
    for (uint32_t i = from; i < block->insn_count; i++) {
        if (instruction_is_start(block, i) && instruction_address(block, i) == address)
            return i;
    }
    return NO_INSTRUCTION;
}

/* The last entry that begins at or before the address. Code before the first belongs to that. */
static inline uint32_t instruction_around(const struct block *block, uint64_t address)
{
    uint32_t index = 0;
    while (index + 1 < block->insn_count &&
           block->start + block_insns(block)[index + 1].host_offset <= address)
        index++;
    return index;
}

/* The nearest entry with another guest PC, in a direction of 1 or -1. */
static inline uint32_t instruction_beside(const struct block *block, uint32_t index, int direction)
{
    const struct jitsym_insn *insns = block_insns(block);
    for (uint32_t i = index + direction; i < block->insn_count; i += direction) {
        if (!(insns[i].flags & JITSYM_INSN_NO_PC) && insns[i].guest_pc != insns[index].guest_pc)
            return i;
    }
    return NO_INSTRUCTION;
}

#endif
