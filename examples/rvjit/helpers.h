/* The instructions that generated code leaves to C. */
#ifndef RVJIT_HELPERS_H
#define RVJIT_HELPERS_H

#include "instruction.h"
#include "machine.h"

/* Runs the instruction. False if the word is none that rvjit knows. */
typedef bool helper_function(struct machine *machine, uint32_t word);

helper_function helper_atomic;
helper_function helper_csr;
helper_function helper_float;
helper_function helper_fused_multiply_add;

static inline bool write_rd(struct machine *machine, uint32_t word, uint64_t value)
{
    if (rd(word))
        machine->x[rd(word)] = value;
    return true;
}

#endif
