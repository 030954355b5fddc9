/*
 * The F and D extensions. Singles are computed as doubles, which have so many more digits that
 * rounding twice gives the same result. Only a fused multiply-add is an exception.
 */
#include "float_state.h"

#include <float.h>
#include <math.h>

enum operation {
    ADD = 0x00,
    SUBTRACT = 0x01,
    MULTIPLY = 0x02,
    DIVIDE = 0x03,
    INJECT_SIGN = 0x04,
    MIN_OR_MAX = 0x05,
    CHANGE_PRECISION = 0x08,
    SQUARE_ROOT = 0x0b,
    COMPARE = 0x14,
    TO_INTEGER = 0x18,
    FROM_INTEGER = 0x1a,
    MOVE_OUT_OR_CLASSIFY = 0x1c,
    MOVE_IN = 0x1e,
    MULTIPLY_ADD = 0x20 /* has opcodes of its own */
};

/* In rs2 of a conversion. */
enum {
    IS_UNSIGNED = 1,
    IS_LONG = 2,
    INTEGER_KINDS = 4
};

static enum precision precision_of(uint32_t word)
{
    return bits(word, 26, 25);
}

/* In the host's present mode. The operands are read, and the result made, within the call. */
static double evaluate(enum operation operation, enum precision precision, volatile double a,
                       volatile double b, volatile double c)
{
    if (operation == ADD || operation == SUBTRACT)
        a = operation == ADD ? a + b : a - b;
    else if (operation == MULTIPLY || operation == DIVIDE)
        a = operation == MULTIPLY ? a * b : a / b;
    else if (operation == SQUARE_ROOT)
        a = sqrt(a);
    else if (operation == MULTIPLY_ADD)
        a = precision == DOUBLE ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
    a = precision == DOUBLE ? a : (float)a;
    return a;
}

static bool write_result(struct machine *machine, uint32_t word, enum operation operation, double a,
                         double b, double c)
{
    enum precision precision = precision_of(word);
    if (!float_begin(rounding_of(machine, word)))
        return false;
    double result = evaluate(operation, precision, a, b, c);
    unsigned flags = host_float_end();
    /* AArch64 sees an underflow before it rounds, and RISC-V after. Twice the result shows which.
     */
    if (flags & FLAG_UNDERFLOW && fabs(result) == (precision == DOUBLE ? DBL_MIN : FLT_MIN)) {
        float_begin(rounding_of(machine, word));
        if (evaluate(operation, precision, 2 * a, b, 2 * c) == 2 * result)
            flags &= ~FLAG_UNDERFLOW;
        host_float_end();
    }
    machine->float_flags |= flags;
    float_write(machine, rd(word), precision, result);
    return true;
}

static bool compute(struct machine *machine, uint32_t word, enum operation operation)
{
    enum precision precision = precision_of(word);
    enum precision source = operation == CHANGE_PRECISION ? !precision : precision;
    double a = float_read(machine, rs1(word), source);
    double b = operation <= DIVIDE ? float_read(machine, rs2(word), source) : 0;
    return write_result(machine, word, operation, a, b, 0);
}

bool helper_fused_multiply_add(struct machine *machine, uint32_t word)
{
    enum opcode opcode = bits(word, 6, 0);
    enum precision precision = precision_of(word);
    if (precision > DOUBLE)
        return false;
    double a = float_read(machine, rs1(word), precision);
    double b = float_read(machine, rs2(word), precision);
    double c = float_read(machine, bits(word, 31, 27), precision);
    a = opcode == NMSUB || opcode == NMADD ? -a : a;
    c = opcode == MSUB || opcode == NMADD ? -c : c;
    /* x86 raises nothing here if c is a NaN. */
    if ((isinf(a) && b == 0) || (a == 0 && isinf(b)))
        machine->float_flags |= FLAG_INVALID;
    return write_result(machine, word, MULTIPLY_ADD, a, b, c);
}

static bool inject_sign(struct machine *machine, uint32_t word)
{
    enum precision precision = precision_of(word);
    uint64_t sign = UINT64_C(1) << (precision == DOUBLE ? 63 : 31);
    uint64_t a = float_bits(machine, rs1(word), precision);
    uint64_t b = float_bits(machine, rs2(word), precision);
    const uint64_t signs[] = {b, ~b, a ^ b};
    if (funct3(word) > 2)
        return false;
    float_set_bits(machine, rd(word), precision, (a & ~sign) | (signs[funct3(word)] & sign));
    return true;
}

/* A number wins over a NaN, and -0 is below +0. */
static bool pick(struct machine *machine, uint32_t word)
{
    double a = float_read(machine, rs1(word), precision_of(word));
    double b = float_read(machine, rs2(word), precision_of(word));
    bool wants_lower = funct3(word) == 0;
    bool is_lower = a < b || (a == b && signbit(a));
    float_write(machine, rd(word), precision_of(word),
                isnan(b) || (!isnan(a) && is_lower == wants_lower) ? a : b);
    return funct3(word) <= 1;
}

static bool compare(struct machine *machine, uint32_t word)
{
    enum {
        AT_MOST,
        BELOW,
        EQUAL
    };
    double a = float_read(machine, rs1(word), precision_of(word));
    double b = float_read(machine, rs2(word), precision_of(word));
    const bool results[] = {[AT_MOST] = a <= b, [BELOW] = a < b, [EQUAL] = a == b};
    if (funct3(word) != EQUAL && isunordered(a, b))
        machine->float_flags |= FLAG_INVALID;
    return funct3(word) <= EQUAL && write_rd(machine, word, results[funct3(word)]);
}

/* What does not fit becomes the nearest integer that does, and a NaN the largest. */
static bool to_integer(struct machine *machine, uint32_t word)
{
    static double (*const round_by_mode[])(double) = {rint, trunc, floor, ceil, round};
    static const uint64_t largest[] = {INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    static const double too_large[] = {0x1p31, 0x1p32, 0x1p63, 0x1p64};
    unsigned kind = rs2(word);
    if (kind >= INTEGER_KINDS || rounding_of(machine, word) > TO_NEAREST_AWAY)
        return false;
    double value = float_read(machine, rs1(word), precision_of(word));
    double whole = round_by_mode[rounding_of(machine, word)](value);
    double lowest = kind & IS_UNSIGNED ? 0 : -too_large[kind];

    uint64_t result;
    if (whole >= lowest && whole < too_large[kind]) {
        result = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
        machine->float_flags |= whole != value ? FLAG_INEXACT : 0;
    } else {
        result = whole < lowest ? (uint64_t)(int64_t)lowest : largest[kind];
        machine->float_flags |= FLAG_INVALID;
    }
    return write_rd(machine, word, kind & IS_LONG ? result : (uint64_t)(int32_t)result);
}

static bool from_integer(struct machine *machine, uint32_t word)
{
    unsigned kind = rs2(word);
    uint64_t value = machine->x[rs1(word)];
    if (!(kind & IS_LONG))
        value = kind & IS_UNSIGNED ? (uint32_t)value : (uint64_t)(int32_t)value;
    /* The host converts only signed numbers. The lowest bit stays, since rounding depends on it. */
    bool is_halved = kind & IS_UNSIGNED && value >> 63;
    volatile int64_t integer = (int64_t)(is_halved ? value >> 1 | (value & 1) : value);
    if (kind >= INTEGER_KINDS || !float_begin(rounding_of(machine, word)))
        return false;
    volatile double result = precision_of(word) == DOUBLE ? (double)integer : (float)integer;
    float_write(machine, rd(word), precision_of(word), is_halved ? 2 * result : result);
    float_end(machine);
    return true;
}

/* The bits count from minus infinity up to plus infinity, and then the two kinds of NaN. */
static uint64_t classify(uint64_t value, enum precision precision)
{
    enum {
        ZERO,
        SUBNORMAL,
        NORMAL,
        INFINITE
    };
    unsigned fraction_size = precision == DOUBLE ? 52 : 23;
    unsigned highest_exponent = precision == DOUBLE ? 0x7ff : 0xff;
    uint64_t fraction = value & ((UINT64_C(1) << fraction_size) - 1);
    unsigned exponent = value >> fraction_size & highest_exponent;
    if (exponent == highest_exponent && fraction)
        return 1U << (8 + (fraction >> (fraction_size - 1)));
    unsigned size = exponent == highest_exponent ? INFINITE
                    : exponent                   ? NORMAL
                    : fraction                   ? SUBNORMAL
                                                 : ZERO;
    return 1U << (value >> fraction_size > highest_exponent ? 3 - size : 4 + size);
}

static bool move_out_or_classify(struct machine *machine, uint32_t word)
{
    enum precision precision = precision_of(word);
    uint64_t raw = machine->f[rs1(word)];
    if (funct3(word) == 0)
        return write_rd(machine, word, precision == DOUBLE ? raw : (uint64_t)(int32_t)raw);
    return funct3(word) == 1 &&
           write_rd(machine, word, classify(float_bits(machine, rs1(word), precision), precision));
}

bool helper_float(struct machine *machine, uint32_t word)
{
    enum operation operation = bits(word, 31, 27);
    if (precision_of(word) > DOUBLE)
        return false;
    switch (operation) {
    case ADD:
    case SUBTRACT:
    case MULTIPLY:
    case DIVIDE:
    case SQUARE_ROOT:
        return compute(machine, word, operation);
    case CHANGE_PRECISION:
        return rs2(word) == !precision_of(word) && compute(machine, word, operation);
    case INJECT_SIGN:
        return inject_sign(machine, word);
    case MIN_OR_MAX:
        return pick(machine, word);
    case COMPARE:
        return compare(machine, word);
    case TO_INTEGER:
        return to_integer(machine, word);
    case FROM_INTEGER:
        return from_integer(machine, word);
    case MOVE_OUT_OR_CLASSIFY:
        return move_out_or_classify(machine, word);
    case MOVE_IN:
        float_set_bits(machine, rd(word), precision_of(word), machine->x[rs1(word)]);
        return true;
    default:
        return false;
    }
}
