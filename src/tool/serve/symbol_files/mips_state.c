#include "tool/serve/symbol_files/mips_state.h"

static const struct mips_value unknown = {VALUE_UNKNOWN, 0};

static bool are_equal(struct mips_value a, struct mips_value b)
{
    return a.kind == b.kind && a.number == b.number;
}

static struct mips_value value_of(enum value_kind kind, int64_t number)
{
    return number == (int32_t)number ? (struct mips_value){kind, (int32_t)number} : unknown;
}

struct mips_state mips_state_at_entry(void)
{
    struct mips_state state = {0};
    for (int i = 0; i < MIPS_REGISTER_COUNT; i++) {
        if (mips_is_preserved(i))
            state.values[i] = value_of(VALUE_CALLERS, i);
    }
    state.values[MIPS_ZERO] = value_of(VALUE_CONSTANT, 0);
    state.values[MIPS_SP] = value_of(VALUE_STACK, 0);
    return state;
}

static struct mips_value plus(struct mips_value value, int64_t amount)
{
    if (!amount)
        return value;
    bool is_number = value.kind == VALUE_CONSTANT || value.kind == VALUE_STACK;
    return is_number ? value_of(value.kind, value.number + amount) : unknown;
}

/* Both operations that take this are commutative, and a move is either of them with `zero`. */
static struct mips_value combine(const struct mips_instruction *instruction, struct mips_value a,
                                 struct mips_value constant)
{
    if (constant.kind != VALUE_CONSTANT)
        return unknown;
    if (instruction->operation == MIPS_ADD)
        return plus(a, (int64_t)constant.number + instruction->immediate);
    int32_t bits = constant.number | instruction->immediate;
    if (a.kind == VALUE_CONSTANT)
        return value_of(VALUE_CONSTANT, a.number | bits);
    return bits ? unknown : a;
}

static struct mips_value load(const struct mips_state *state, struct mips_value address,
                              uint8_t size)
{
    for (int i = MIPS_S0; address.kind == VALUE_STACK && i < MIPS_REGISTER_COUNT; i++) {
        struct save_slot slot = mips_slot_of(state, i);
        if (slot.size == size && slot.offset == address.number)
            return value_of(VALUE_CALLERS, i);
    }
    return unknown;
}

static void store(struct mips_state *state, struct mips_value address, struct mips_value value,
                  uint8_t size)
{
    if (address.kind != VALUE_STACK)
        return;
    for (int i = MIPS_S0; i < MIPS_REGISTER_COUNT; i++) {
        struct save_slot *slot = &state->slots[i - MIPS_S0];
        int64_t distance = (int64_t)address.number - slot->offset;
        if (distance < slot->size && -distance < size)
            *slot = (struct save_slot){0};
    }
    if (value.kind == VALUE_CALLERS && !mips_slot_of(state, value.number).size)
        state->slots[value.number - MIPS_S0] = (struct save_slot){address.number, size};
}

static struct mips_value result_of(const struct mips_state *state,
                                   const struct mips_instruction *instruction)
{
    struct mips_value first = state->values[instruction->first];
    struct mips_value second = state->values[instruction->second];
    switch (instruction->operation) {
    case MIPS_ADD:
    case MIPS_OR:
        return second.kind == VALUE_CONSTANT ? combine(instruction, first, second)
                                             : combine(instruction, second, first);
    case MIPS_SUBTRACT:
        return second.kind == VALUE_CONSTANT ? plus(first, -(int64_t)second.number) : unknown;
    case MIPS_SHIFT:
        return first.kind == VALUE_CONSTANT
                   ? value_of(VALUE_CONSTANT, first.number * (INT64_C(1) << instruction->immediate))
                   : unknown;
    case MIPS_LOAD:
        return load(state, plus(first, instruction->immediate), instruction->size);
    default:
        return unknown;
    }
}

static void forget_temporaries(struct mips_state *state)
{
    for (int i = 1; i < MIPS_GP; i++) {
        if (!mips_is_preserved(i))
            state->values[i] = unknown;
    }
}

/* MIPS has no red zone: an interrupt may overwrite whatever lies below the stack pointer. */
static void forget_popped_slots(struct mips_state *state)
{
    struct mips_value top = state->values[MIPS_SP];
    for (int i = MIPS_S0; top.kind == VALUE_STACK && i < MIPS_REGISTER_COUNT; i++) {
        if (mips_slot_of(state, i).offset < top.number)
            state->slots[i - MIPS_S0] = (struct save_slot){0};
    }
}

void mips_state_apply(struct mips_state *state, const struct mips_instruction *instruction)
{
    if (instruction->operation == MIPS_STORE)
        store(state, plus(state->values[instruction->first], instruction->immediate),
              state->values[instruction->second], instruction->size);
    if (instruction->operation == MIPS_SYSTEM_CALL)
        forget_temporaries(state);
    if (instruction->result == MIPS_ZERO)
        return;
    struct mips_value result = result_of(state, instruction);
    state->values[instruction->result] = result;
    if (instruction->result == MIPS_FP)
        state->has_frame_pointer =
            result.kind == VALUE_STACK && are_equal(result, state->values[MIPS_SP]);
    if (instruction->result == MIPS_SP)
        forget_popped_slots(state);
}

void mips_state_call(struct mips_state *state, int32_t call)
{
    forget_temporaries(state);
    state->values[MIPS_RA] = value_of(VALUE_LINK, call);
}

bool mips_state_join(struct mips_state *state, const struct mips_state *other)
{
    bool has_changed = state->has_frame_pointer && !other->has_frame_pointer;
    for (int i = 0; i < MIPS_REGISTER_COUNT; i++) {
        struct mips_value *value = &state->values[i];
        if (value->kind == VALUE_LINK || are_equal(*value, other->values[i]))
            continue;
        struct mips_value joined = other->values[i].kind == VALUE_LINK ? other->values[i] : unknown;
        has_changed |= !are_equal(*value, joined);
        *value = joined;
    }
    state->has_frame_pointer &=
        other->has_frame_pointer && state->values[MIPS_FP].kind == VALUE_STACK;
    for (int i = MIPS_S0; i < MIPS_REGISTER_COUNT; i++) {
        struct save_slot own = mips_slot_of(state, i), others = mips_slot_of(other, i);
        if (own.size && (own.size != others.size || own.offset != others.offset)) {
            state->slots[i - MIPS_S0] = (struct save_slot){0};
            has_changed = true;
        }
    }
    return has_changed;
}

bool mips_states_agree(const struct mips_state *a, const struct mips_state *b)
{
    /* With a frame pointer, alloca() may have moved the stack pointer on one path alone. */
    if (a->has_frame_pointer && b->has_frame_pointer)
        return are_equal(a->values[MIPS_FP], b->values[MIPS_FP]);
    return are_equal(a->values[MIPS_SP], b->values[MIPS_SP]) || mips_state_base(a) == NO_REGISTER ||
           mips_state_base(b) == NO_REGISTER;
}

int mips_state_base(const struct mips_state *state)
{
    if (state->has_frame_pointer)
        return MIPS_FP;
    if (state->values[MIPS_SP].kind == VALUE_STACK)
        return MIPS_SP;
    for (int i = MIPS_FP; i > 0; i--) {
        if (state->values[i].kind == VALUE_STACK)
            return i;
    }
    return NO_REGISTER;
}

int mips_state_holder(const struct mips_state *state, int number)
{
    struct mips_value wanted = value_of(VALUE_CALLERS, number);
    if (are_equal(state->values[number], wanted))
        return number;
    for (int i = MIPS_RA; i > 0; i--) {
        if (are_equal(state->values[i], wanted))
            return i;
    }
    return NO_REGISTER;
}

bool mips_state_finds_caller(const struct mips_state *state)
{
    return mips_state_base(state) != NO_REGISTER &&
           (mips_slot_of(state, MIPS_RA).size || mips_state_holder(state, MIPS_RA) != NO_REGISTER);
}
