#include "tool/serve/symbol_files/frame_state.h"

static const struct tracked_value unknown = {VALUE_UNKNOWN, 0};

static bool are_equal(struct tracked_value a, struct tracked_value b)
{
    return a.kind == b.kind && a.number == b.number;
}

static struct tracked_value value_of(enum value_kind kind, int64_t number)
{
    return number == (int32_t)number ? (struct tracked_value){kind, (int32_t)number} : unknown;
}

struct frame_state state_at_entry(const struct convention *convention)
{
    struct frame_state state = {.convention = convention};
    for (int i = 0; i < REGISTER_COUNT; i++) {
        if (is_preserved(convention, i))
            state.values[i] = value_of(VALUE_CALLERS, i);
    }
    state.values[ZERO_REGISTER] = value_of(VALUE_CONSTANT, 0);
    state.values[convention->stack_pointer] = value_of(VALUE_STACK, 0);
    return state;
}

static struct tracked_value plus(struct tracked_value value, int64_t amount)
{
    if (!amount)
        return value;
    bool is_number = value.kind == VALUE_CONSTANT || value.kind == VALUE_STACK;
    return is_number ? value_of(value.kind, value.number + amount) : unknown;
}

/* Both operations that take this are commutative, and a move is either of them with `zero`. */
static struct tracked_value combine(const struct instruction *instruction, struct tracked_value a,
                                    struct tracked_value constant)
{
    if (constant.kind != VALUE_CONSTANT)
        return unknown;
    if (instruction->operation == OP_ADD)
        return plus(a, (int64_t)constant.number + instruction->immediate);
    int32_t bits = constant.number | instruction->immediate;
    if (a.kind == VALUE_CONSTANT)
        return value_of(VALUE_CONSTANT, a.number | bits);
    return bits ? unknown : a;
}

static struct tracked_value address_of(const struct frame_state *state,
                                       const struct instruction *instruction)
{
    struct tracked_value index = state->values[instruction->index];
    return index.kind == VALUE_CONSTANT ? plus(state->values[instruction->first],
                                               (int64_t)index.number + instruction->immediate)
                                        : unknown;
}

static struct tracked_value load(const struct frame_state *state, struct tracked_value address,
                                 uint8_t size)
{
    for (int i = 0; address.kind == VALUE_STACK && i < REGISTER_COUNT; i++) {
        if (state->slots[i].size == size && state->slots[i].offset == address.number)
            return value_of(VALUE_CALLERS, i);
    }
    return unknown;
}

static bool follows_back_chain(const struct frame_state *state,
                               const struct instruction *instruction)
{
    return state->convention->has_back_chain &&
           instruction->first == state->convention->stack_pointer && !instruction->index &&
           !instruction->immediate && !are_equal(state_top(state), value_of(VALUE_STACK, 0));
}

static void store(struct frame_state *state, struct tracked_value address,
                  struct tracked_value value, uint8_t size)
{
    if (address.kind != VALUE_STACK)
        return;
    for (int i = 0; i < REGISTER_COUNT; i++) {
        struct save_slot *slot = &state->slots[i];
        int64_t distance = (int64_t)address.number - slot->offset;
        if (distance < slot->size && -distance < size)
            *slot = (struct save_slot){0};
    }
    if (value.kind == VALUE_CALLERS && !state->slots[value.number].size)
        state->slots[value.number] = (struct save_slot){address.number, size};
}

static struct tracked_value result_of(const struct frame_state *state,
                                      const struct instruction *instruction)
{
    struct tracked_value first = state->values[instruction->first];
    struct tracked_value second = state->values[instruction->second];
    switch (instruction->operation) {
    case OP_ADD:
    case OP_OR:
        return second.kind == VALUE_CONSTANT ? combine(instruction, first, second)
                                             : combine(instruction, second, first);
    case OP_SUBTRACT:
        return second.kind == VALUE_CONSTANT
                   ? plus(first, (int64_t)instruction->immediate - second.number)
                   : unknown;
    case OP_SHIFT:
        return first.kind == VALUE_CONSTANT
                   ? value_of(VALUE_CONSTANT, first.number * (INT64_C(1) << instruction->immediate))
                   : unknown;
    default:
        return unknown;
    }
}

static void forget_temporaries(struct frame_state *state)
{
    for (int i = 1; i < REGISTER_COUNT; i++) {
        if (!is_preserved(state->convention, i) && i != state->convention->stack_pointer)
            state->values[i] = unknown;
    }
}

/* An interrupt may overwrite whatever lies below the stack pointer and the red zone. */
static void forget_popped_slots(struct frame_state *state)
{
    struct tracked_value lowest = plus(state_top(state), -state->convention->red_zone);
    for (int i = 0; lowest.kind == VALUE_STACK && i < REGISTER_COUNT; i++) {
        if (state->slots[i].offset < lowest.number)
            state->slots[i] = (struct save_slot){0};
    }
}

static void set_register(struct frame_state *state, int number, struct tracked_value value)
{
    if (number == ZERO_REGISTER)
        return;
    state->values[number] = value;
    if (number == state->convention->frame_pointer)
        state->has_frame_pointer = value.kind == VALUE_STACK && are_equal(value, state_top(state));
    if (number == state->convention->stack_pointer) {
        state->is_chained = false;
        forget_popped_slots(state);
    }
}

void state_apply(struct frame_state *state, const struct instruction *instruction)
{
    struct tracked_value address = address_of(state, instruction);
    uint8_t size = instruction->size;
    if (instruction->operation == OP_STORE) {
        for (int i = 0; i <= instruction->more_registers; i++)
            store(state, plus(address, (int64_t)i * size), state->values[instruction->second + i],
                  size);
    } else if (instruction->operation == OP_LOAD && follows_back_chain(state, instruction)) {
        set_register(state, instruction->result, value_of(VALUE_STACK, 0));
    } else if (instruction->operation == OP_LOAD) {
        for (int i = 0; i <= instruction->more_registers; i++)
            set_register(state, instruction->result + i,
                         load(state, plus(address, (int64_t)i * size), size));
    } else if (instruction->operation == OP_SYSTEM_CALL) {
        forget_temporaries(state);
    } else {
        set_register(state, instruction->result, result_of(state, instruction));
    }
    if (!instruction->updates_first)
        return;
    bool stores_cfa = are_equal(state->values[instruction->second], value_of(VALUE_STACK, 0));
    set_register(state, instruction->first, address);
    state->is_chained |= stores_cfa && instruction->first == state->convention->stack_pointer;
}

void state_call(struct frame_state *state, int32_t call)
{
    forget_temporaries(state);
    state->values[state->convention->link] = value_of(VALUE_LINK, call);
}

bool state_join(struct frame_state *state, const struct frame_state *other)
{
    bool has_changed = state->has_frame_pointer && !other->has_frame_pointer;
    has_changed |= state->is_chained && !other->is_chained;
    state->is_chained &= other->is_chained;
    for (int i = 0; i < REGISTER_COUNT; i++) {
        struct tracked_value *value = &state->values[i];
        if (value->kind == VALUE_LINK || are_equal(*value, other->values[i]))
            continue;
        struct tracked_value joined =
            other->values[i].kind == VALUE_LINK ? other->values[i] : unknown;
        has_changed |= !are_equal(*value, joined);
        *value = joined;
    }
    state->has_frame_pointer &= other->has_frame_pointer &&
                                state->values[state->convention->frame_pointer].kind == VALUE_STACK;
    for (int i = 0; i < REGISTER_COUNT; i++) {
        struct save_slot own = state->slots[i], others = other->slots[i];
        if (own.size && (own.size != others.size || own.offset != others.offset)) {
            state->slots[i] = (struct save_slot){0};
            has_changed = true;
        }
    }
    return has_changed;
}

bool states_agree(const struct frame_state *a, const struct frame_state *b)
{
    int pointer = a->convention->frame_pointer;
    /* With a frame pointer, alloca() may have moved the stack pointer on one path alone. */
    if (a->has_frame_pointer && b->has_frame_pointer)
        return are_equal(a->values[pointer], b->values[pointer]);
    return are_equal(state_top(a), state_top(b)) || state_base(a) == NO_REGISTER ||
           state_base(b) == NO_REGISTER;
}

int state_base(const struct frame_state *state)
{
    /* A callee may have saved the frame pointer where it cannot be found, unlike the chain. */
    if (state->has_frame_pointer && !state->is_chained)
        return state->convention->frame_pointer;
    if (state_top(state).kind == VALUE_STACK)
        return state->convention->stack_pointer;
    if (state->is_chained)
        return BACK_CHAIN;
    int base = NO_REGISTER;
    for (int i = 1; i < REGISTER_COUNT; i++) {
        if (state->values[i].kind == VALUE_STACK &&
            (base == NO_REGISTER || is_preserved(state->convention, i)))
            base = i;
    }
    return base;
}

int state_holder(const struct frame_state *state, int number)
{
    struct tracked_value wanted = value_of(VALUE_CALLERS, number);
    if (are_equal(state->values[number], wanted))
        return number;
    for (int i = REGISTER_COUNT - 1; i > 0; i--) {
        if (are_equal(state->values[i], wanted))
            return i;
    }
    return NO_REGISTER;
}

bool state_finds_caller(const struct frame_state *state)
{
    int link = state->convention->link;
    return state_base(state) != NO_REGISTER &&
           (state->slots[link].size || state_holder(state, link) != NO_REGISTER);
}
