/* RV64GC to host code, one block at a time. */
#ifndef RVJIT_TRANSLATE_H
#define RVJIT_TRANSLATE_H

#include "machine.h"

enum {
    MOST_BLOCK_INSTRUCTIONS = 64,
    /* The most code that one instruction and the exit after it take. */
    INSTRUCTION_ROOM = 160,
    CHAIN_ROOM = 224 /* and the most that the call chain adds to that, or to the prologue */
};

static inline ptrdiff_t instruction_room(const struct machine *machine)
{
    return INSTRUCTION_ROOM + (machine->chain.table ? CHAIN_ROOM : 0);
}

/* The way into generated code, an enter_function, and the way out. Blocks run in its frame. */
struct prologue {
    uint8_t *start, *epilogue, *end;
    uint8_t *leave; /* a debugger's way out of a block, which goes on to the epilogue */
    uint8_t *exit;  /* the part of the epilogue that takes the frame down */
};

typedef enum stop enter_function(struct machine *machine, const uint8_t *code, uintptr_t memory);

struct translation {
    const uint8_t *code;
    size_t size, count;
    bool is_called;  /* a function starts here */
    uint64_t end_pc; /* just past its last instruction */
    uint64_t pcs[MOST_BLOCK_INSTRUCTIONS];
    uint32_t offsets[MOST_BLOCK_INSTRUCTIONS]; /* of each instruction's code */
};

struct prologue emit_prologue(const struct machine *machine, uint8_t *code);

/* Translates from machine->pc on, into at least instruction_room() bytes from `code` to `limit`. */
void translate(const struct machine *machine, const uint8_t *epilogue, uint8_t *code,
               const uint8_t *limit, struct translation *block);

#endif
