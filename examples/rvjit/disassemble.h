/* RV64GC as text, for the listing. A compressed instruction shows as the one that it stands for. */
#ifndef RVJIT_DISASSEMBLE_H
#define RVJIT_DISASSEMBLE_H

#include <stddef.h>
#include <stdint.h>

/* The ABI's name of x0 to x31, and from 32 on of f0 to f31. */
const char *register_name(unsigned number);

void disassemble(uint32_t word, uint64_t pc, char *text, size_t size);

#endif
