/* The test program as its own guest, with two functions whose lines are known. */
#ifndef JITSYM_TESTS_SELF_GUEST_H
#define JITSYM_TESTS_SELF_GUEST_H

#include "support.h"

#define SELF "/proc/self/exe"

int guest_alpha(void);
int guest_beta(void);
#define ALPHA ((uint64_t)(uintptr_t)guest_alpha)
#define BETA ((uint64_t)(uintptr_t)guest_beta)

enum {
    ALPHA_LINE = 1000,
    BETA_LINE = 2000
};

uint64_t self_bias(void);

struct jitsym_block guest_block(size_t offset, size_t size, const struct jitsym_insn *insns,
                                size_t count);

/* A block of one byte and one instruction. */
void add_pc(size_t offset, uint64_t pc);

#endif
