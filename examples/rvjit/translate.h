/* RV64GC to x86-64, one block at a time. */
#ifndef RVJIT_TRANSLATE_H
#define RVJIT_TRANSLATE_H

#include "machine.h"
#include "x86.h"

enum {
    MOST_BLOCK_INSTRUCTIONS = 64,
    /* The most code that one instruction and the exit after it take. */
    INSTRUCTION_ROOM = 160
};

/* Where the prologue's instructions end. Each one changes the frame. */
enum {
    PROLOGUE_PUSHED_RBP = 1,
    PROLOGUE_SET_RBP = 4,
    PROLOGUE_PUSHED_RBX = 5,
    PROLOGUE_PUSHED_R15 = 7,
    EPILOGUE_START = 15,
    EPILOGUE_POPPED_R15 = 17,
    EPILOGUE_POPPED_RBX = 18,
    EPILOGUE_POPPED_RBP = 19,
    PROLOGUE_SIZE = 20
};

typedef enum stop enter_function(struct machine *machine, const uint8_t *code, uintptr_t memory);

struct translation {
    const uint8_t *code;
    size_t size, count;
    uint64_t pcs[MOST_BLOCK_INSTRUCTIONS];
    uint32_t offsets[MOST_BLOCK_INSTRUCTIONS]; /* of each instruction's code */
};

/* The way into generated code, an enter_function, and the way out. Blocks run in its frame. */
void emit_prologue(uint8_t *code);

/* Translates from machine->pc on, into at least INSTRUCTION_ROOM bytes from `code` to `limit`. */
void translate(const struct machine *machine, const uint8_t *prologue, uint8_t *code,
               const uint8_t *limit, struct translation *block);

#endif
