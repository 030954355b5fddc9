#ifndef JITSYM_ELF_REGISTERS_H
#define JITSYM_ELF_REGISTERS_H

#include "block/block.h"

/*
 * Writes the guest's registers as the variables of a nameless abstract function, and returns its
 * offset in the unit. gdb gives them to every function that names it as its origin, so a unit needs
 * them only once.
 */
uint32_t jitsym__put_register_set(struct buffer *out, size_t unit, const struct block_owner *owner);

#endif
