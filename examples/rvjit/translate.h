/* RV64GC to x86-64, one block at a time. */
#ifndef RVJIT_TRANSLATE_H
#define RVJIT_TRANSLATE_H

#include "machine.h"
#include "x86.h"

enum {
    MOST_BLOCK_INSTRUCTIONS = 64,
    /* The most code that one instruction and the exit after it take. */
    INSTRUCTION_ROOM = 192
};

/* Where the instructions that change the frame end: after the start, or before the end. */
enum {
    PROLOGUE_PUSHED_RBP = 1,
    PROLOGUE_PUSHED_RBX = 5,
    PROLOGUE_PUSHED_R15 = 7,
    EPILOGUE_POPPED_R15 = 3,
    EPILOGUE_POPPED_RBX = 2,
    EPILOGUE_POPPED_RBP = 1
};

/* The way into generated code, an enter_function, and the way out. Blocks run in its frame. */
struct prologue {
    uint8_t *start, *epilogue, *end;
    uint8_t *leave; /* a debugger's way out of a block, which goes on to the epilogue */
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

/* Translates from machine->pc on, into at least INSTRUCTION_ROOM bytes from `code` to `limit`. */
void translate(const struct machine *machine, const uint8_t *epilogue, uint8_t *code,
               const uint8_t *limit, struct translation *block);

#endif
