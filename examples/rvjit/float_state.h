/* The guest's floating-point registers, rounding mode and flags, and the host's under them. */
#ifndef RVJIT_FLOAT_STATE_H
#define RVJIT_FLOAT_STATE_H

#include "helpers.h"

enum rounding {
    TO_NEAREST_EVEN,
    TOWARD_ZERO,
    DOWNWARD,
    UPWARD,
    TO_NEAREST_AWAY,
    DYNAMIC = 7
};

enum {
    FLAG_INEXACT = 1,
    FLAG_UNDERFLOW = 2,
    FLAG_OVERFLOW = 4,
    FLAG_DIVIDE_BY_ZERO = 8,
    FLAG_INVALID = 16
};

enum precision {
    SINGLE,
    DOUBLE
};

static inline enum rounding rounding_of(const struct machine *machine, uint32_t word)
{
    return funct3(word) == DYNAMIC ? machine->rounding_mode : funct3(word);
}

/* A single lives in a register whose upper half is all ones, and is a NaN otherwise. */
uint64_t float_bits(const struct machine *machine, unsigned number, enum precision precision);
void float_set_bits(struct machine *machine, unsigned number, enum precision precision,
                    uint64_t value);

/* As a double. A signalling NaN raises the guest's invalid flag, and becomes a quiet one. */
double float_read(struct machine *machine, unsigned number, enum precision precision);

/* Rounds in the host's present mode, and makes every NaN the canonical one. */
void float_write(struct machine *machine, unsigned number, enum precision precision, double value);

/*
 * Between these the host rounds as the guest would, and its flags become the guest's. Compilers
 * know nothing of that, so operands and results must be volatile. False for a mode that the host
 * lacks.
 */
bool float_begin(enum rounding rounding);
void float_end(struct machine *machine);

#endif
