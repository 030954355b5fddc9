/* The few RISC-V instructions that guests/odd.S has. */
#include "odd.h"

#include <string.h>
#include <sys/mman.h>

enum {
    LOAD = 0x03,
    ADD_IMMEDIATE = 0x13,
    STORE = 0x23,
    ADD = 0x33,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f
};

static int32_t branch_distance(uint32_t word)
{
    return ((int32_t)word >> 31 & ~0xfff) | (word << 4 & 0x800) | (word >> 20 & 0x7e0) |
           (word >> 7 & 0x1e);
}

static int32_t jump_distance(uint32_t word)
{
    return ((int32_t)word >> 31 & ~0xfffff) | (word & 0xff000) | (word >> 9 & 0x800) |
           (word >> 20 & 0x7fe);
}

void execute(struct cpu *cpu, uint64_t pc)
{
    uint32_t word;
    memcpy(&word, cpu->memory + pc, sizeof word);
    uint64_t *result = &cpu->x[word >> 7 & 31];
    uint64_t left = cpu->x[word >> 15 & 31];
    uint64_t right = cpu->x[word >> 20 & 31];
    int32_t immediate = (int32_t)word >> 20;
    uint64_t next_pc = pc + 4;
    switch (word & 0x7f) {
    case LOAD:
        memcpy(result, cpu->memory + left, sizeof *result);
        break;
    case STORE:
        memcpy(cpu->memory + left, &right, sizeof right);
        break;
    case ADD_IMMEDIATE:
        *result = left + immediate;
        break;
    case ADD:
        *result = left + right;
        break;
    case BRANCH:
        next_pc = (left != right) == (word >> 12 & 1) ? pc + branch_distance(word) : next_pc;
        break;
    case JALR:
    case JAL:
        *result = next_pc;
        next_pc = (word & 0x7f) == JAL ? pc + jump_distance(word) : left + immediate;
        break;
    default:
        cpu->is_in_call = true;
        next_pc = pc;
    }
    cpu->x[0] = 0;
    /* As in most emulators, the PC in memory is right only between blocks. */
    if (next_pc != pc + 4 || (word & 0x7f) == BRANCH)
        cpu->pc = next_pc;
    if (has_trait("faults"))
        mprotect(guard_page, PAGE, PROT_NONE);
    if (has_trait("crash") && (word & 0x7f) == STORE)
        *(volatile char *)(uintptr_t)cpu->x[0] = 0; /* NOLINT: this trait is the crash */
}
