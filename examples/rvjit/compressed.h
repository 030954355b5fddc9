/* Each instruction of 16 bits is short for one of 32, so the translator knows only those. */
#ifndef RVJIT_COMPRESSED_H
#define RVJIT_COMPRESSED_H

#include <stdint.h>

/* Returns 0, which is no instruction, for a reserved encoding. */
uint32_t compressed_expand(uint16_t half);

#endif
