/* All that depends on the host's processor. A back end is one file that implements this. */
#ifndef CONSOLE_HOST_H
#define CONSOLE_HOST_H

#include "instructions.h"

#include <stdbool.h>

enum {
    CACHE_SLOTS = 4, /* host registers that hold guest registers; a helper may change them */
    MOST_FRAME_STEPS = 14,
    LONGEST_JUMP = 8 /* in bytes */
};

/* A 32-bit value that generated code can reach. */
struct operand {
    enum {
        CONSTANT,
        FIELD, /* `value` is an offset in struct cpu */
        SLOT,  /* `value` is a cache slot */
        RESULT /* of the computation or load that was emitted last */
    } kind;
    uint32_t value;
};

struct emitter {
    uint8_t *at;
    const uint8_t *leave; /* code that returns to the dispatcher */
    bool has_mmu;
};

typedef void enter_function(struct cpu *cpu, const uint8_t *block, uint8_t *memory);

/* The enter_function through which the dispatcher runs blocks. They all run in its frame. */
struct trampoline {
    const uint8_t *code, *leave, *end;
    /* How it makes that frame, which takes the first of the steps, and takes it down again. */
    size_t steps_to_enter, step_count;
    struct jitsym_frame_step steps[MOST_FRAME_STEPS];
};

/* Registers by their DWARF numbers. */
extern const struct host_registers {
    uint16_t cpu, slots[CACHE_SLOTS];
} host_registers;

struct trampoline emit_trampoline(uint8_t *code, const struct chain *chain);

void emit_move(struct emitter *out, struct operand to, struct operand from);
void emit_compute(struct emitter *out, enum operation operation, struct operand left,
                  struct operand right);

/* The guest's address is RESULT, and the size is in bytes. */
void emit_load(struct emitter *out, int size, bool is_signed);
void emit_store(struct emitter *out, int size, struct operand value);

void emit_call(struct emitter *out, helper_function *helper, uint32_t word);

/* Calls a function of chain.h, and puts the chain's new head into the host's frame pointer. */
typedef void chain_function(struct cpu *cpu, uint32_t number, const void *token);
void emit_chain_update(struct emitter *out, chain_function *update, uint32_t number,
                       const void *token);

/* Skips what is emitted until the result is passed to emit_landing(): at most one exit. */
uint8_t *emit_skip_if_zero(struct emitter *out, struct operand condition);
void emit_landing(struct emitter *out, uint8_t *skip);

void emit_leave(struct emitter *out);

/* Leaves too, with a jump in cpu.unlinked_jump that can be pointed at the next block. */
void emit_linkable_leave(struct emitter *out);

/* Gives the bytes that point such a jump at `target`, or with NULL undo that, and their count. */
size_t host_encode_link(uint8_t bytes[LONGEST_JUMP], const uint8_t *jump, const uint8_t *target);

/* Takes the third argument of a signal handler. */
const void *host_interrupted_pc(const void *context);

#endif
