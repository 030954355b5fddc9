#include "api/describe/parts.h"

#include <elf.h>
#include <errno.h>

enum {
    LONGEST_BRANCH = 16, /* in bytes */
    MACHINE_OPENRISC = 92
};

static bool may_have_delay_slots(uint16_t machine)
{
    static const uint16_t machines[] = {EM_NONE,       EM_MIPS,        EM_MIPS_RS3_LE,  EM_SH,
                                        EM_SPARC,      EM_PARISC,      EM_SPARC32PLUS,  EM_SPARCV9,
                                        EM_MICROBLAZE, EM_ARC_COMPACT, MACHINE_OPENRISC};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (machines[i] == machine)
            return true;
    }
    return false;
}

static bool is_followed_by(const struct jitsym_block *block, size_t index, uint64_t pc)
{
    while (++index < block->insn_count && block->insns[index].flags & JITSYM_INSN_NO_PC)
        continue;
    return index < block->insn_count && block->insns[index].guest_pc == pc;
}

/*
 * A branch, its delay slot and the branch again are one run of the branch. If the slot follows once
 * more, that is its copy on the other path, or else a loop of two instructions that is unrolled.
 */
static bool resumes_branch(const struct jitsym_block *block, size_t index, uint64_t slot,
                           uint16_t machine)
{
    return slot - block->insns[index].guest_pc <= LONGEST_BRANCH &&
           (may_have_delay_slots(machine) || !is_followed_by(block, index, slot));
}

int jitsym__pieces_mark(struct jitsym_block *block, uint16_t elf_machine, piece_vector *marked)
{
    size_t rising = 1;
    while (rising < block->insn_count &&
           block->insns[rising].guest_pc > block->insns[rising - 1].guest_pc)
        rising++;
    if (rising >= block->insn_count)
        return 0;
    const struct jitsym_insn *previous = NULL;
    const struct jitsym_insn *before_previous = NULL; /* with another PC than `previous` */
    for (size_t i = 0; i < block->insn_count; i++) {
        const struct jitsym_insn *insn = &block->insns[i];
        if (insn->flags & JITSYM_INSN_NO_PC)
            continue;
        bool continues = previous && previous->guest_pc == insn->guest_pc;
        if (!continues) {
            continues = before_previous && before_previous->guest_pc == insn->guest_pc &&
                        resumes_branch(block, i, previous->guest_pc, elf_machine);
            before_previous = previous;
            previous = insn;
        }
        if (!continues || insn->flags & JITSYM_INSN_CONTINUES)
            continue;
        if (!marked->count && !vector_splice(marked, 0, 0, block->insns, block->insn_count))
            return -ENOMEM;
        marked->items[i].flags |= JITSYM_INSN_CONTINUES;
    }
    if (marked->count)
        block->insns = marked->items;
    return 0;
}
