/* RISC-V's integer operations, on rax and rcx, with the result in rax. */
#ifndef RVJIT_ARITHMETIC_H
#define RVJIT_ARITHMETIC_H

#include "x86.h"

/* Each returns false for an encoding that is no instruction. `wide` is false for the W forms. */
bool emit_base_operation(struct emitter *out, unsigned funct3, bool alternate, bool wide);
bool emit_multiply_or_divide(struct emitter *out, unsigned funct3, bool wide);

#endif
