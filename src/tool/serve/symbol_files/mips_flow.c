#include "tool/serve/symbol_files/mips_flow.h"

#include "tool/tool.h"

enum {
    MOST_VISITS_PER_STEP = 200, /* bounds the time that data or strange code can take */
    MOST_FRAMES = 8
};

struct search {
    struct mips_function *function;
    VECTOR(size_t) queue, reached; /* indexes of steps; `reached` has those not yet settled */
    address_vector *continuations; /* NULL while a frame is only tried, which is stricter */
    int64_t visits_left;
    bool has_failed;
    int32_t blamed_call;
};

struct frames {
    struct mips_state items[MOST_FRAMES];
    size_t count;
};

struct mips_state mips_flow_after(const struct mips_step *step, bool includes_slot)
{
    struct mips_state state = step->before;
    mips_state_apply(&state, &step->instruction);
    if (includes_slot)
        mips_state_apply(&state, &step[1].instruction);
    return state;
}

static int32_t call_behind(struct mips_value value)
{
    return value.kind == VALUE_LINK ? value.number : NO_CALL;
}

static void fail(struct search *search, int32_t blamed_call)
{
    if (!search->has_failed)
        search->blamed_call = blamed_call;
    search->has_failed = true;
}

static bool has_frame(const struct mips_state *state)
{
    struct mips_value top = state->values[MIPS_SP];
    return top.kind == VALUE_STACK ? top.number != 0 : state->has_frame_pointer;
}

static void leave(struct search *search, uint64_t address, const struct mips_state *state)
{
    if (has_frame(state) && search->continuations)
        append(search->continuations, address);
    else if (has_frame(state))
        fail(search, call_behind(state->values[MIPS_RA]));
}

/* Of two paths that disagree, the wrong one is that which comes straight from a call. */
static void fail_at_meeting(struct search *search, const struct mips_step *step,
                            const struct mips_state *state)
{
    int32_t earlier = step->is_settled ? NO_CALL : call_behind(step->before.values[MIPS_RA]);
    int32_t later = call_behind(state->values[MIPS_RA]);
    if (earlier != NO_CALL && later != NO_CALL)
        fail(search, NO_CALL);
    else
        fail(search, earlier != NO_CALL ? earlier : later);
}

static void go_to(struct search *search, size_t index, const struct mips_state *state)
{
    struct mips_function *function = search->function;
    struct mips_value top = state->values[MIPS_SP];
    if (top.kind == VALUE_STACK && top.number > 0) {
        fail(search, NO_CALL);
        return;
    }
    if (index >= function->steps.count) {
        leave(search, function->start + index * MIPS_INSTRUCTION_SIZE, state);
        return;
    }
    struct mips_step *step = &function->steps.items[index];
    if (!step->is_reached) {
        step->before = *state;
        step->is_reached = true;
        append(&search->reached, index);
    } else if (!mips_states_agree(&step->before, state)) {
        fail_at_meeting(search, step, state);
        return;
    } else if (step->is_settled || !mips_state_join(&step->before, state)) {
        return;
    }
    if (!step->is_queued)
        append(&search->queue, index);
    step->is_queued = true;
}

static bool loses_return_address(const struct mips_state *state)
{
    return mips_state_base(state) != NO_REGISTER && !mips_state_finds_caller(state);
}

static void visit_call(struct search *search, size_t index, struct mips_state *state)
{
    const struct mips_function *function = search->function;
    mips_state_call(state, (int32_t)index);
    if (loses_return_address(state)) {
        if (!search->continuations)
            fail(search, NO_CALL);
    } else if (!function->steps.items[index].never_returns && index + 2 < function->steps.count) {
        go_to(search, index + 2, state);
    }
}

/*
 * clang does not save ra for a call that never returns. But if only such a call leads to the code
 * after it, then it does return, and this is the middle of a function that has saved ra before.
 */
static bool starts_in_middle(const struct mips_function *function)
{
    for (size_t i = 0; i + 2 < function->steps.count; i++) {
        const struct mips_step *step = &function->steps.items[i];
        if (!step->is_reached || step->instruction.operation != MIPS_CALL || step[2].is_reached)
            continue;
        struct mips_state state = mips_flow_after(step, true);
        mips_state_call(&state, NO_CALL);
        if (loses_return_address(&state))
            return true;
    }
    return false;
}

static void visit_jump(struct search *search, struct mips_value target,
                       const struct mips_state *state)
{
    struct mips_value top = state->values[MIPS_SP];
    bool is_return = target.kind == VALUE_CALLERS && target.number == MIPS_RA;
    if (target.kind == VALUE_LINK)
        fail(search, target.number);
    else if (top.kind == VALUE_STACK && (is_return ? top.number != 0 : top.number > 0))
        fail(search, NO_CALL);
}

static void visit_transfer(struct search *search, size_t index)
{
    const struct mips_function *function = search->function;
    const struct mips_step *step = &function->steps.items[index];
    const struct mips_instruction *instruction = &step->instruction;
    if (index + 1 == function->steps.count || mips_has_delay_slot(&step[1].instruction) ||
        step[1].instruction.operation == MIPS_UNKNOWN) {
        fail(search, NO_CALL);
        return;
    }
    struct mips_state state = mips_flow_after(step, true);
    if (instruction->operation == MIPS_CALL) {
        visit_call(search, index, &state);
    } else if (instruction->operation == MIPS_JUMP_REGISTER) {
        visit_jump(search, step->before.values[instruction->first], &state);
    } else {
        /* The index of a target before the start wraps round, and so lies outside too. */
        int64_t distance = (int64_t)(instruction->target - function->start);
        go_to(search, (size_t)(distance / MIPS_INSTRUCTION_SIZE), &state);
        if (instruction->is_conditional)
            go_to(search, index + 2, instruction->is_likely ? &step->before : &state);
    }
}

static void visit(struct search *search, size_t index)
{
    const struct mips_step *step = &search->function->steps.items[index];
    const struct mips_instruction *instruction = &step->instruction;
    struct mips_value stored = step->before.values[instruction->second];
    if (instruction->operation == MIPS_UNKNOWN || --search->visits_left < 0) {
        fail(search, NO_CALL);
    } else if (instruction->operation == MIPS_STORE && stored.kind == VALUE_LINK) {
        fail(search, stored.number);
    } else if (mips_has_delay_slot(instruction)) {
        visit_transfer(search, index);
    } else if (instruction->operation != MIPS_TRAP) {
        struct mips_state state = mips_flow_after(step, false);
        go_to(search, index + 1, &state);
    }
}

/* Keeps or forgets the states that the last search found. */
static void conclude(struct search *search, bool keeps)
{
    FOR_EACH (index, &search->reached) {
        struct mips_step *step = &search->function->steps.items[*index];
        step->is_reached = step->is_settled = keeps;
        step->is_queued = false;
    }
    search->reached.count = search->queue.count = 0;
}

static bool makes_sense(struct search *search, size_t start, const struct mips_state *state)
{
    struct mips_step *steps = search->function->steps.items;
    for (;;) {
        conclude(search, false);
        search->has_failed = false;
        if (search->continuations)
            search->continuations->count = 0;
        go_to(search, start, state);
        while (search->queue.count && !search->has_failed) {
            size_t index = search->queue.items[--search->queue.count];
            steps[index].is_queued = false;
            visit(search, index);
        }
        if (!search->has_failed || search->blamed_call == NO_CALL ||
            steps[search->blamed_call].never_returns)
            return !search->has_failed;
        steps[search->blamed_call].never_returns = true;
    }
}

static void add_frame(struct frames *frames, struct mips_state state)
{
    if (!mips_state_finds_caller(&state))
        return;
    /* Once ra is saved, code that uses it without loading it belongs to another frame. */
    if (mips_slot_of(&state, MIPS_RA).size)
        mips_state_call(&state, NO_CALL);
    for (size_t i = 0; i < frames->count; i++) {
        if (mips_states_agree(&frames->items[i], &state)) {
            mips_state_join(&frames->items[i], &state);
            return;
        }
    }
    if (frames->count < MOST_FRAMES)
        frames->items[frames->count++] = state;
}

static void settle(struct search *search, struct frames *frames)
{
    FOR_EACH (index, &search->reached) {
        const struct mips_step *step = &search->function->steps.items[*index];
        const struct mips_instruction *instruction = &step->instruction;
        if (instruction->operation == MIPS_CALL ||
            (instruction->operation == MIPS_JUMP_REGISTER && instruction->first != MIPS_RA))
            add_frame(frames, mips_flow_after(step, true));
    }
    conclude(search, true);
}

static void try_frames(struct search *search, size_t start, struct frames *frames)
{
    size_t sensible_count = 0, sensible = 0;
    for (size_t i = 0; i < frames->count; i++) {
        if (makes_sense(search, start, &frames->items[i])) {
            sensible_count++;
            sensible = i;
        }
    }
    if (sensible_count == 1 && makes_sense(search, start, &frames->items[sensible]))
        settle(search, frames);
    conclude(search, false);
}

static bool starts_unreached_block(const struct mips_step *steps, size_t index)
{
    if (steps[index].is_reached || mips_has_delay_slot(&steps[index - 1].instruction))
        return false;
    return steps[index - 1].instruction.operation == MIPS_TRAP ||
           (index >= 2 && mips_has_delay_slot(&steps[index - 2].instruction));
}

bool mips_flow_follow(struct mips_function *function, address_vector *continuations)
{
    address_vector found = {0};
    struct search search = {.function = function,
                            .continuations = &found,
                            .visits_left = (int64_t)function->steps.count * MOST_VISITS_PER_STEP};
    struct frames frames = {.items = {mips_state_at_entry()}, .count = 1};
    bool is_understood = makes_sense(&search, 0, &frames.items[0]) && !starts_in_middle(function);
    if (is_understood) {
        FOR_EACH (address, &found)
            append(continuations, *address);
        search.continuations = NULL;
        settle(&search, &frames);
        for (size_t i = 1; i < function->steps.count; i++) {
            if (starts_unreached_block(function->steps.items, i))
                try_frames(&search, i, &frames);
        }
    }
    vector_free(&found);
    vector_free(&search.queue);
    vector_free(&search.reached);
    return is_understood;
}
