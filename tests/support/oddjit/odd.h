/*
 * `oddjit GUEST ROUNDS [TRAIT...]` runs guests/odd.S, with the habits of real emulators that the
 * examples lack. Without a trait it gives the library only what version 0.2 knew.
 */
#ifndef ODDJIT_ODD_H
#define ODDJIT_ODD_H

#include <jitsym.h>
#include <stdbool.h>

enum {
    MEMORY_SIZE = 1 << 20,
    PAGE = 4096,
    REG_SP = 2,
    REG_TP = 4,
    REG_S0 = 8, /* counts the rounds down */
    REG_S1 = 9,
    REG_A0 = 10,
    REG_A7 = 17,
    INSTRUCTION_COUNT = 0x90000 /* the guest's address of a word that the trait `atomic` keeps */
};

struct cpu {
    uint64_t x[32], pc;
    unsigned char *memory;
    volatile bool must_return;
    bool is_in_call, has_exited;
    uint32_t space;
};

extern struct jitsym *js;

bool has_trait(const char *name);

/* Runs one instruction, as a helper of generated code. */
void execute(struct cpu *cpu, uint64_t pc);

/* Returns the code by which a block returns to the dispatcher. */
const void *cache_open(void);

/* Runs the block at the CPU's PC. */
void cache_run(struct cpu *cpu);

void cache_flush(void);
void cache_move_all(void);

/* Each odd call sends every block to a second translation, by a jump at its start. An even one
 * undoes that. */
void cache_redirect_all(struct cpu *cpu);

/* Under the trait `faults`, each instruction begins with a write to this page. */
extern unsigned char *guard_page;

#endif
