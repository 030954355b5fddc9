/* How an instruction lies among the others of its block. A translator may reorder and copy them. */
#ifndef JITSYM_GUEST_SHAPES_H
#define JITSYM_GUEST_SHAPES_H

#include "block/block.h"

enum {
    /* A delay slot and its branch change places within so many instructions and guest bytes. */
    NEIGHBOURING_INSNS = 3,
    NEIGHBOURING_BYTES = 16
};

/* NULL if no further instruction starts in the block. */
static inline const struct jitsym_insn *shapes_next_start(const struct jitsym_block *block,
                                                          const struct jitsym_insn *insn)
{
    while (++insn < block->insns + block->insn_count) {
        if (insn_is_start(insn))
            return insn;
    }
    return NULL;
}

static inline bool shapes_has_no_code(const struct jitsym_block *block,
                                      const struct jitsym_insn *insn)
{
    return insn + 1 < block->insns + block->insn_count && insn[1].host_offset == insn->host_offset;
}

/* Whether the PC starts among the few instructions before `end`. */
static inline bool shapes_starts_before(const struct jitsym_block *block, size_t end, size_t count,
                                        uint64_t pc)
{
    for (size_t i = end > count ? end - count : 0; i < end && i < block->insn_count; i++) {
        if (insn_is_start(&block->insns[i]) && block->insns[i].guest_pc == pc)
            return true;
    }
    return false;
}

static inline bool shapes_has_neighbour(const struct jitsym_block *block,
                                        const struct jitsym_insn *insn, uint64_t pc)
{
    return shapes_starts_before(block, insn - block->insns + NEIGHBOURING_INSNS + 1,
                                2 * NEIGHBOURING_INSNS + 1, pc);
}

/*
 * For an instruction at or below the highest PC so far: false if it is merely a branch that follows
 * its delay slot. Looking further back would take time, and a needless "yes" does no harm.
 */
static inline bool shapes_may_repeat(const struct jitsym_block *block,
                                     const struct jitsym_insn *insn, uint64_t highest_pc)
{
    return highest_pc - insn->guest_pc > NEIGHBOURING_BYTES ||
           shapes_starts_before(block, insn - block->insns, 2 * (size_t)NEIGHBOURING_BYTES,
                                insn->guest_pc);
}

#endif
