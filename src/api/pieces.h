/* Finds the later pieces of an instruction where the emulator has not marked them. */
#ifndef JITSYM_API_PIECES_H
#define JITSYM_API_PIECES_H

#include "block/block.h"

typedef VECTOR(struct jitsym_insn) piece_vector;

/*
 * If the block has any, this points its `insns` to a copy in `marked`, where they have
 * JITSYM_INSN_CONTINUES. The guest's ELF machine may be 0. Returns 0 or -ENOMEM.
 */
int jitsym__pieces_mark(struct jitsym_block *block, uint16_t elf_machine, piece_vector *marked);

#endif
