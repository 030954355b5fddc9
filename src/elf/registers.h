#ifndef JITSYM_ELF_REGISTERS_H
#define JITSYM_ELF_REGISTERS_H

#include "block/block.h"
#include "elf/die.h"

typedef VECTOR(uint32_t) entry_vector;

/*
 * Writes the guest's registers as the variables of a nameless abstract function, and returns its
 * offset from `unit_origin`. gdb gives them to every function that names it as its origin, so a
 * unit needs them only once. Unless they are current, they have no location, and show as
 * unavailable. Unless `entries` is NULL, it gets the offset of each.
 */
uint32_t jitsym__registers_put(struct buffer *out, struct abbreviations *table, size_t unit_origin,
                               const struct block_owner *owner, bool are_current,
                               entry_vector *entries);

#endif
