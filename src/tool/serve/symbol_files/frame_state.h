/* What is known at one instruction of a function, whichever path has led there. */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_FRAME_STATE_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_FRAME_STATE_H

#include "tool/serve/symbol_files/instruction.h"

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_CONSTANT,
    VALUE_STACK,   /* so far from the CFA, which is the stack pointer at the function's entry */
    VALUE_CALLERS, /* what the register of that number held at the entry */
    VALUE_LINK     /* may be the return address of the call at that index, which is of no use */
};

enum {
    NO_CALL = -1,
    NO_REGISTER = -1,
    BACK_CHAIN = -2 /* in the place of a register: the word that the stack pointer points to */
};

struct tracked_value {
    enum value_kind kind;
    int32_t number;
};

/* Where the caller's value of a register is saved, from the CFA. A size of 0 means nowhere. */
struct save_slot {
    int32_t offset;
    uint8_t size;
};

struct frame_state {
    const struct convention *convention;
    struct tracked_value values[REGISTER_COUNT];
    struct save_slot slots[REGISTER_COUNT];
    bool has_frame_pointer;
    bool is_chained; /* the stack pointer points to a copy of the CFA */
};

static inline bool is_preserved(const struct convention *convention, int number)
{
    return convention->preserved >> number & 1;
}

static inline struct tracked_value state_top(const struct frame_state *state)
{
    return state->values[state->convention->stack_pointer];
}

static inline struct tracked_value state_link(const struct frame_state *state)
{
    return state->values[state->convention->link];
}

struct frame_state state_at_entry(const struct convention *convention);

/* For an instruction with a delay slot, this is what it does before the slot. */
void state_apply(struct frame_state *state, const struct instruction *instruction);

/* Forgets what a callee may change. `call` is its instruction's index. */
void state_call(struct frame_state *state, int32_t call);

/* Keeps what also holds in `other`. Returns whether that changed anything. */
bool state_join(struct frame_state *state, const struct frame_state *other);

/* False if the two have frames of different sizes, as no two paths to one instruction can. */
bool states_agree(const struct frame_state *a, const struct frame_state *b);

/* These return a register, or NO_REGISTER: one to find the CFA by, or one with a caller's value. */
int state_base(const struct frame_state *state);
int state_holder(const struct frame_state *state, int number);

/* Whether both the CFA and the return address can be found. */
bool state_finds_caller(const struct frame_state *state);

#endif
