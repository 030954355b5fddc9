#include "tool/serve/symbol_files/code_flow.h"

#include "tool/common/tool.h"

enum {
    MOST_VISITS_PER_STEP = 200, /* bounds the time that data or strange code can take */
    MOST_FRAMES = 8,
    HIGHEST_SLOT = 16 /* from the CFA; a caller lends no more of its own frame */
};

struct search {
    struct function_code *function;
    VECTOR(size_t) queue, reached; /* indexes of steps; `reached` has those not yet settled */
    address_vector *continuations; /* NULL while a frame is only tried, which is stricter */
    int64_t visits_left;
    bool has_failed;
    int32_t blamed_call;
};

struct frames {
    struct frame_state items[MOST_FRAMES];
    bool is_from_jump[MOST_FRAMES];
    size_t count;
};

struct frame_state flow_after(const struct code_step *step, bool includes_slot)
{
    struct frame_state state = step->before;
    state_apply(&state, &step->instruction);
    if (includes_slot && state.convention->delay_slots)
        state_apply(&state, &step[1].instruction);
    return state;
}

/* The index of the instruction that follows a transfer and its delay slot. */
static size_t index_after(const struct function_code *function, size_t index)
{
    return index + 1 + function->convention->delay_slots;
}

static int32_t call_behind(struct tracked_value value)
{
    return value.kind == VALUE_LINK ? value.number : NO_CALL;
}

static void fail(struct search *search, int32_t blamed_call)
{
    if (!search->has_failed)
        search->blamed_call = blamed_call;
    search->has_failed = true;
}

static bool has_frame(const struct frame_state *state)
{
    struct tracked_value top = state_top(state);
    return top.kind == VALUE_STACK ? top.number != 0
                                   : state->has_frame_pointer || state->is_chained;
}

static void leave(struct search *search, uint64_t address, const struct frame_state *state)
{
    if (has_frame(state) && search->continuations)
        append(search->continuations, address);
    else if (has_frame(state))
        fail(search, call_behind(state_link(state)));
}

/* Of two paths that disagree, the wrong one is that which comes straight from a call. */
static void fail_at_meeting(struct search *search, const struct code_step *step,
                            const struct frame_state *state)
{
    int32_t earlier = step->is_settled ? NO_CALL : call_behind(state_link(&step->before));
    int32_t later = call_behind(state_link(state));
    if (earlier != NO_CALL && later != NO_CALL)
        fail(search, NO_CALL);
    else
        fail(search, earlier != NO_CALL ? earlier : later);
}

static void go_to(struct search *search, size_t index, const struct frame_state *state)
{
    struct function_code *function = search->function;
    struct tracked_value top = state_top(state);
    if (top.kind == VALUE_STACK && top.number > 0) {
        fail(search, NO_CALL);
        return;
    }
    if (index >= function->steps.count) {
        leave(search, function->start + index * INSTRUCTION_SIZE, state);
        return;
    }
    struct code_step *step = &function->steps.items[index];
    if (!step->is_reached) {
        step->before = *state;
        step->is_reached = true;
        append(&search->reached, index);
    } else if (!states_agree(&step->before, state)) {
        fail_at_meeting(search, step, state);
        return;
    } else if (step->is_settled || !state_join(&step->before, state)) {
        return;
    }
    if (!step->is_queued)
        append(&search->queue, index);
    step->is_queued = true;
}

static bool loses_return_address(const struct frame_state *state)
{
    return state_base(state) != NO_REGISTER && !state_finds_caller(state);
}

static void visit_call(struct search *search, size_t index, struct frame_state *state)
{
    const struct function_code *function = search->function;
    state_call(state, (int32_t)index);
    if (loses_return_address(state)) {
        if (!search->continuations)
            fail(search, NO_CALL);
    } else if (!function->steps.items[index].never_returns &&
               index_after(function, index) < function->steps.count) {
        go_to(search, index_after(function, index), state);
    }
}

/*
 * clang saves no return address for a call that never returns. But if only such a call leads to the
 * code after it, then it does return, and this is the middle of a function that has saved one.
 */
static bool starts_in_middle(const struct function_code *function)
{
    for (size_t i = 0; index_after(function, i) < function->steps.count; i++) {
        const struct code_step *step = &function->steps.items[i];
        if (!step->is_reached || step->instruction.operation != OP_CALL ||
            function->steps.items[index_after(function, i)].is_reached)
            continue;
        struct frame_state state = flow_after(step, true);
        state_call(&state, NO_CALL);
        if (loses_return_address(&state))
            return true;
    }
    return false;
}

static void visit_jump(struct search *search, struct tracked_value target,
                       const struct frame_state *state)
{
    struct tracked_value top = state_top(state);
    bool is_return = target.kind == VALUE_CALLERS && target.number == state->convention->link;
    if (target.kind == VALUE_LINK)
        fail(search, target.number);
    else if (top.kind == VALUE_STACK && (is_return ? top.number != 0 : top.number > 0))
        fail(search, NO_CALL);
}

static void visit_transfer(struct search *search, size_t index)
{
    const struct function_code *function = search->function;
    const struct code_step *step = &function->steps.items[index];
    const struct instruction *instruction = &step->instruction;
    if (function->convention->delay_slots &&
        (index + 1 == function->steps.count || is_transfer(&step[1].instruction) ||
         step[1].instruction.operation == OP_UNKNOWN)) {
        fail(search, NO_CALL);
        return;
    }
    struct frame_state state = flow_after(step, true);
    if (instruction->operation == OP_CALL) {
        visit_call(search, index, &state);
    } else if (instruction->operation == OP_JUMP_REGISTER) {
        visit_jump(search, step->before.values[instruction->first], &state);
    } else {
        /* The index of a target before the start wraps round, and so lies outside too. */
        int64_t distance = (int64_t)(instruction->target - function->start);
        go_to(search, (size_t)(distance / INSTRUCTION_SIZE), &state);
    }
    if (instruction->is_conditional && instruction->operation != OP_CALL)
        go_to(search, index_after(function, index),
              instruction->is_likely ? &step->before : &state);
}

static bool saves_in_callers_frame(const struct frame_state *state)
{
    for (int i = 0; i < REGISTER_COUNT; i++) {
        if (state->slots[i].offset > HIGHEST_SLOT)
            return true;
    }
    return false;
}

static void visit(struct search *search, size_t index)
{
    const struct code_step *step = &search->function->steps.items[index];
    const struct instruction *instruction = &step->instruction;
    struct tracked_value stored = step->before.values[instruction->second];
    if (instruction->operation == OP_UNKNOWN || --search->visits_left < 0) {
        fail(search, NO_CALL);
    } else if (instruction->operation == OP_STORE && stored.kind == VALUE_LINK) {
        fail(search, stored.number);
    } else if (is_transfer(instruction)) {
        visit_transfer(search, index);
    } else if (instruction->operation != OP_TRAP) {
        struct frame_state state = flow_after(step, false);
        if (stored.kind == VALUE_CALLERS && saves_in_callers_frame(&state))
            fail(search, NO_CALL);
        go_to(search, index + 1, &state);
    }
}

/* Keeps or forgets the states that the last search found. */
static void conclude(struct search *search, bool keeps)
{
    FOR_EACH (index, &search->reached) {
        struct code_step *step = &search->function->steps.items[*index];
        step->is_reached = step->is_settled = keeps;
        step->is_queued = false;
    }
    search->reached.count = search->queue.count = 0;
}

static bool makes_sense(struct search *search, size_t start, const struct frame_state *state)
{
    struct code_step *steps = search->function->steps.items;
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

/* A jump says more than a call does, since a function may save more registers on some paths. */
static void add_frame(struct frames *frames, struct frame_state state, bool is_from_jump)
{
    if (!state_finds_caller(&state))
        return;
    /* Code that uses a saved return address without loading it belongs to another frame. */
    if (has_frame(&state) && state.slots[state.convention->link].size)
        state_call(&state, NO_CALL);
    size_t i = 0;
    while (i < frames->count && !states_agree(&frames->items[i], &state))
        i++;
    if (i == MOST_FRAMES)
        return;
    if (i == frames->count || is_from_jump > frames->is_from_jump[i]) {
        frames->items[i] = state;
        frames->is_from_jump[i] = is_from_jump;
        frames->count += i == frames->count;
    } else if (is_from_jump == frames->is_from_jump[i]) {
        state_join(&frames->items[i], &state);
    }
}

static void settle(struct search *search, struct frames *frames)
{
    FOR_EACH (index, &search->reached) {
        const struct code_step *step = &search->function->steps.items[*index];
        const struct instruction *instruction = &step->instruction;
        if (instruction->operation == OP_CALL ||
            (instruction->operation == OP_JUMP_REGISTER &&
             instruction->first != search->function->convention->link))
            add_frame(frames, flow_after(step, true), instruction->operation != OP_CALL);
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

static bool starts_unreached_block(const struct function_code *function, size_t index)
{
    const struct code_step *steps = function->steps.items;
    size_t distance = index_after(function, 0);
    if (steps[index].is_reached)
        return false;
    return steps[index - 1].instruction.operation == OP_TRAP ||
           (index >= distance && is_transfer(&steps[index - distance].instruction));
}

bool flow_follow(struct function_code *function, address_vector *continuations)
{
    address_vector found = {0};
    struct search search = {.function = function,
                            .continuations = &found,
                            .visits_left = (int64_t)function->steps.count * MOST_VISITS_PER_STEP};
    struct frames frames = {.count = 1};
    frames.items[0] = state_at_entry(function->convention);
    bool is_understood = makes_sense(&search, 0, &frames.items[0]) && !starts_in_middle(function);
    if (is_understood) {
        FOR_EACH (address, &found)
            append(continuations, *address);
        search.continuations = NULL;
        settle(&search, &frames);
        for (size_t i = 1; i < function->steps.count; i++) {
            if (starts_unreached_block(function, i))
                try_frames(&search, i, &frames);
        }
    }
    vector_free(&found);
    vector_free(&search.queue);
    vector_free(&search.reached);
    return is_understood;
}
