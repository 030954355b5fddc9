/*
 * Follows every path through a function, to learn the state at each instruction.
 *
 * The code does not say which calls return. Each is taken to, until what follows makes no sense: it
 * uses that call's return address, or meets a path with another frame. Then the search starts anew.
 *
 * Nor does it say where a jump table or an exception leads. So code that no path reaches is tried
 * with each frame that the function has at a call or an indirect jump, and as a function that has
 * no name. It gets a state only if exactly one of those makes sense.
 */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_CODE_FLOW_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_CODE_FLOW_H

#include "tool/serve/symbol_files/frame_state.h"
#include "util/vector.h"

struct code_step {
    struct instruction instruction;
    bool is_reached; /* other than as a delay slot; only then has it a state */
    bool is_settled, is_queued, never_returns;
    struct frame_state before;
};

typedef VECTOR(uint64_t) address_vector;

struct function_code {
    const struct convention *convention;
    uint64_t start;
    VECTOR(struct code_step) steps;
};

/*
 * Takes steps that have only their instructions. Returns false if the code is not understood.
 * `continuations` gets the addresses outside it to which it goes on with its frame still in place.
 */
bool flow_follow(struct function_code *function, address_vector *continuations);

/* The state after a branch or a call, and after its delay slot too if it has one and that is asked
 * for. */
struct frame_state flow_after(const struct code_step *step, bool includes_slot);

#endif
