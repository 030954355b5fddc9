/* What is known at one instruction of a MIPS function, whichever path has led there. */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_MIPS_STATE_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_MIPS_STATE_H

#include "tool/serve/symbol_files/mips_decode.h"

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_CONSTANT,
    VALUE_STACK,   /* so far from the CFA, which is the stack pointer at the function's entry */
    VALUE_CALLERS, /* what the register of that number held at the entry */
    VALUE_LINK     /* may be what the call at that index left in ra; sound code never uses it */
};

enum {
    NO_CALL = -1,
    NO_REGISTER = -1
};

struct mips_value {
    enum value_kind kind;
    int32_t number;
};

/* Where the caller's value of a register is saved, from the CFA. A size of 0 means nowhere. */
struct save_slot {
    int32_t offset;
    uint8_t size;
};

struct mips_state {
    struct mips_value values[MIPS_REGISTER_COUNT];
    struct save_slot slots[MIPS_REGISTER_COUNT - MIPS_S0]; /* from s0 on */
    bool has_frame_pointer;
};

/* Whether a function must give the register back as it was. ra counts as one. */
static inline bool mips_is_preserved(int number)
{
    return (number >= MIPS_S0 && number <= MIPS_S7) || (number >= MIPS_GP && number != MIPS_SP);
}

static inline struct save_slot mips_slot_of(const struct mips_state *state, int number)
{
    return state->slots[number - MIPS_S0];
}

struct mips_state mips_state_at_entry(void);

/* For an instruction with a delay slot, this is what it does before the slot. */
void mips_state_apply(struct mips_state *state, const struct mips_instruction *instruction);

/* Forgets what a callee may change. `call` is its instruction's index. */
void mips_state_call(struct mips_state *state, int32_t call);

/* Keeps what also holds in `other`. Returns whether that changed anything. */
bool mips_state_join(struct mips_state *state, const struct mips_state *other);

/* False if the two have frames of different sizes, as no two paths to one instruction can. */
bool mips_states_agree(const struct mips_state *a, const struct mips_state *b);

/* These return a register, or NO_REGISTER: one to find the CFA by, or one with a caller's value. */
int mips_state_base(const struct mips_state *state);
int mips_state_holder(const struct mips_state *state, int number);

/* Whether both the CFA and the return address can be found. */
bool mips_state_finds_caller(const struct mips_state *state);

#endif
