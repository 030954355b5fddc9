#include "float_state.h"

#include <math.h>

#define UPPER_HALF UINT64_C(0xffffffff00000000)

enum {
    CSR_FLAGS = 1,
    CSR_ROUNDING = 2,
    CSR_BOTH = 3
};

static const uint64_t canonical_nan[] = {[SINGLE] = 0x7fc00000, [DOUBLE] = 0x7ff8000000000000};

uint64_t float_bits(const struct machine *machine, unsigned number, enum precision precision)
{
    uint64_t value = machine->f[number];
    if (precision == DOUBLE)
        return value;
    return (value & UPPER_HALF) == UPPER_HALF ? (uint32_t)value : canonical_nan[SINGLE];
}

void float_set_bits(struct machine *machine, unsigned number, enum precision precision,
                    uint64_t value)
{
    machine->f[number] = precision == DOUBLE ? value : value | UPPER_HALF;
}

union number {
    uint64_t bits;
    double as_double;
    float as_single;
};

double float_read(struct machine *machine, unsigned number, enum precision precision)
{
    union number value = {float_bits(machine, number, precision)};
    bool is_nan = precision == DOUBLE ? isnan(value.as_double) : isnan(value.as_single);
    bool is_quiet = (value.bits & canonical_nan[precision]) == canonical_nan[precision];
    if (is_nan && !is_quiet) {
        machine->float_flags |= FLAG_INVALID;
        return NAN;
    }
    return precision == DOUBLE ? value.as_double : value.as_single;
}

void float_write(struct machine *machine, unsigned number, enum precision precision, double value)
{
    union number result = {0};
    if (isnan(value))
        result.bits = canonical_nan[precision];
    else if (precision == DOUBLE)
        result.as_double = value;
    else
        result.as_single = (float)value;
    float_set_bits(machine, number, precision, result.bits);
}

bool float_begin(enum rounding rounding)
{
    if (rounding > UPWARD)
        return false;
    host_float_begin(rounding);
    return true;
}

void float_end(struct machine *machine)
{
    machine->float_flags |= host_float_end();
}

/* The only control registers that C programs use are fcsr and its two parts. */
bool helper_csr(struct machine *machine, uint32_t word)
{
    enum {
        WRITE = 1,
        SET = 2,
        CLEAR = 3,
        WITH_IMMEDIATE = 4
    };
    unsigned csr = bits(word, 31, 20);
    unsigned operation = funct3(word) & ~WITH_IMMEDIATE;
    if (csr < CSR_FLAGS || csr > CSR_BOTH || !operation)
        return false;
    unsigned rounding_shift = csr == CSR_BOTH ? 5 : 0;
    uint64_t old = (csr & CSR_FLAGS ? machine->float_flags : 0) |
                   (csr & CSR_ROUNDING ? machine->rounding_mode << rounding_shift : 0);
    uint64_t operand = funct3(word) & WITH_IMMEDIATE ? rs1(word) : machine->x[rs1(word)];
    const uint64_t results[] = {[WRITE] = operand, [SET] = old | operand, [CLEAR] = old & ~operand};
    if (csr & CSR_FLAGS)
        machine->float_flags = results[operation] & 31;
    if (csr & CSR_ROUNDING)
        machine->rounding_mode = results[operation] >> rounding_shift & 7;
    return write_rd(machine, word, old);
}
