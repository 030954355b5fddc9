/*
 * Follows every path through a MIPS function, to learn the state at each instruction.
 *
 * The code does not say which calls return. Each is taken to, until what follows makes no sense: it
 * uses the ra that the call left, or meets a path with another frame. Then the search starts anew.
 *
 * Nor does it say where a jump table or an exception leads. So code that no path reaches is tried
 * with each frame that the function has at a call or an indirect jump, and as a function that has
 * no name. It gets a state only if exactly one of those makes sense.
 */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_MIPS_FLOW_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_MIPS_FLOW_H

#include "tool/serve/symbol_files/mips_state.h"
#include "util/vector.h"

struct mips_step {
    struct mips_instruction instruction;
    bool is_reached; /* other than as a delay slot; only then has it a state */
    bool is_settled, is_queued, never_returns;
    struct mips_state before;
};

typedef VECTOR(uint64_t) address_vector;

struct mips_function {
    uint64_t start;
    VECTOR(struct mips_step) steps;
};

/*
 * Takes steps that have only their instructions. Returns false if the code is not understood.
 * `continuations` gets the addresses outside it to which it goes on with its frame still in place.
 */
bool mips_flow_follow(struct mips_function *function, address_vector *continuations);

/* The state after a branch or a call, and after its delay slot too if that is asked for. */
struct mips_state mips_flow_after(const struct mips_step *step, bool includes_slot);

#endif
