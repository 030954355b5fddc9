#include "tool/serve/conditions.h"

#include "util/cursor.h"

/* From the appendix of gdb's manual. The rest are for tracepoints and floats. */
enum opcode {
    OP_ADD = 0x02,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE_SIGNED,
    OP_DIVIDE,
    OP_REMAINDER_SIGNED,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT_SIGNED,
    OP_SHIFT_RIGHT,
    OP_LOGICAL_NOT = 0x0e,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_NOT,
    OP_EQUAL,
    OP_LESS_SIGNED,
    OP_LESS,
    OP_EXTEND_SIGN,
    OP_LOAD_8,
    OP_LOAD_64 = OP_LOAD_8 + 3,
    OP_IF = 0x20,
    OP_GOTO,
    OP_CONSTANT_8,
    OP_CONSTANT_64 = OP_CONSTANT_8 + 3,
    OP_REGISTER,
    OP_END,
    OP_DUPLICATE,
    OP_POP,
    OP_EXTEND_ZERO,
    OP_SWAP,
    OP_PICK = 0x32,
    OP_ROTATE
};

enum {
    STACK_SIZE = 256,
    MOST_STEPS = 100000
};

struct evaluation {
    const unsigned char *start;
    struct cursor code; /* `overrun` stands for any failure */
    uint64_t stack[STACK_SIZE];
    size_t depth;
};

static uint64_t pop(struct evaluation *e)
{
    e->code.overrun |= !e->depth;
    return e->depth ? e->stack[--e->depth] : 0;
}

static void push(struct evaluation *e, uint64_t value)
{
    e->code.overrun |= e->depth == STACK_SIZE;
    if (e->depth < STACK_SIZE)
        e->stack[e->depth++] = value;
}

static uint64_t take_operand(struct evaluation *e, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | take_u8(&e->code);
    return value;
}

/* False for an opcode that takes no two numbers, or whose result is not defined. */
static bool combine(uint8_t opcode, uint64_t a, uint64_t b, uint64_t *result)
{
    bool divides = opcode >= OP_DIVIDE_SIGNED && opcode <= OP_REMAINDER;
    bool shifts = opcode >= OP_SHIFT_LEFT && opcode <= OP_SHIFT_RIGHT;
    if ((divides && (!b || ((int64_t)a == INT64_MIN && (int64_t)b == -1))) || (shifts && b >= 64))
        return false;
    switch (opcode) {
    case OP_ADD:
        *result = a + b;
        break;
    case OP_SUBTRACT:
        *result = a - b;
        break;
    case OP_MULTIPLY:
        *result = a * b;
        break;
    case OP_DIVIDE_SIGNED:
        *result = (int64_t)a / (int64_t)b;
        break;
    case OP_DIVIDE:
        *result = a / b;
        break;
    case OP_REMAINDER_SIGNED:
        *result = (int64_t)a % (int64_t)b;
        break;
    case OP_REMAINDER:
        *result = a % b;
        break;
    case OP_SHIFT_LEFT:
        *result = a << b;
        break;
    case OP_SHIFT_RIGHT_SIGNED:
        *result = (int64_t)a >> b;
        break;
    case OP_SHIFT_RIGHT:
        *result = a >> b;
        break;
    case OP_AND:
        *result = a & b;
        break;
    case OP_OR:
        *result = a | b;
        break;
    case OP_XOR:
        *result = a ^ b;
        break;
    case OP_EQUAL:
        *result = a == b;
        break;
    case OP_LESS_SIGNED:
        *result = (int64_t)a < (int64_t)b;
        break;
    case OP_LESS:
        *result = a < b;
        break;
    default:
        return false;
    }
    return true;
}

static uint64_t extend(uint64_t value, uint64_t bits, bool is_signed)
{
    if (!bits || bits >= 64)
        return bits ? value : 0;
    value <<= 64 - bits;
    return is_signed ? (uint64_t)((int64_t)value >> (64 - bits)) : value >> (64 - bits);
}

static void jump(struct evaluation *e, bool is_taken)
{
    uint64_t offset = take_operand(e, sizeof(uint16_t));
    e->code.overrun |= offset >= (size_t)(e->code.end - e->start);
    if (is_taken && !e->code.overrun)
        e->code.at = e->start + offset;
}

/* False for an opcode that does more than to move numbers about. */
static bool shuffle(struct evaluation *e, uint8_t opcode)
{
    if (opcode == OP_DUPLICATE || opcode == OP_PICK) {
        size_t back = opcode == OP_PICK ? take_operand(e, 1) : 0;
        e->code.overrun |= back >= e->depth;
        push(e, back < e->depth ? e->stack[e->depth - 1 - back] : 0);
    } else if (opcode == OP_SWAP || opcode == OP_ROTATE) {
        uint64_t top = pop(e);
        uint64_t second = pop(e);
        uint64_t third = opcode == OP_ROTATE ? pop(e) : 0;
        push(e, top);
        if (opcode == OP_ROTATE)
            push(e, third);
        push(e, second);
    } else if (opcode == OP_POP) {
        pop(e);
    } else {
        return false;
    }
    return true;
}

static void run_opcode(struct evaluation *e, uint8_t opcode, const struct condition_source *source)
{
    uint64_t value = 0;
    bool is_known = true;
    if (opcode == OP_IF || opcode == OP_GOTO) {
        jump(e, opcode == OP_GOTO || pop(e));
        return;
    }
    if (shuffle(e, opcode))
        return;
    if (opcode >= OP_CONSTANT_8 && opcode <= OP_CONSTANT_64) {
        value = take_operand(e, (size_t)1 << (opcode - OP_CONSTANT_8));
    } else if (opcode >= OP_LOAD_8 && opcode <= OP_LOAD_64) {
        is_known =
            source->read_memory(source->data, pop(e), (size_t)1 << (opcode - OP_LOAD_8), &value);
    } else if (opcode == OP_REGISTER) {
        is_known = source->read_register(source->data, take_operand(e, sizeof(uint16_t)), &value);
    } else if (opcode == OP_EXTEND_SIGN || opcode == OP_EXTEND_ZERO) {
        value = pop(e);
        value = extend(value, take_operand(e, 1), opcode == OP_EXTEND_SIGN);
    } else if (opcode == OP_LOGICAL_NOT || opcode == OP_NOT) {
        value = opcode == OP_NOT ? ~pop(e) : !pop(e);
    } else {
        uint64_t right = pop(e);
        is_known = combine(opcode, pop(e), right, &value);
    }
    e->code.overrun |= !is_known;
    push(e, value);
}

static bool may_hold(struct cursor code, const struct condition_source *source)
{
    struct evaluation e;
    e.start = code.at;
    e.code = code;
    e.depth = 0;
    for (int steps = 0; steps < MOST_STEPS && !e.code.overrun; steps++) {
        uint8_t opcode = take_u8(&e.code);
        if (opcode == OP_END)
            return pop(&e) || e.code.overrun;
        run_opcode(&e, opcode, source);
    }
    return true;
}

void conditions_add(struct buffer *conditions, const struct buffer *bytecode)
{
    put_u32(conditions, bytecode->size);
    put_buffer(conditions, bytecode);
}

bool conditions_may_hold(const struct buffer *conditions, const struct condition_source *source)
{
    if (!conditions->size || conditions->failed)
        return true;
    struct cursor rest = {.at = conditions->data, .end = conditions->data + conditions->size};
    while (bytes_left(&rest)) {
        if (may_hold(take_part(&rest, take_u32(&rest)), source))
            return true;
    }
    return false;
}
