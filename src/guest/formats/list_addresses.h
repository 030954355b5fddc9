/* Tools spell one address in several ways. These passes run on a list before it is sorted. */
#ifndef JITSYM_GUEST_FORMATS_LIST_ADDRESSES_H
#define JITSYM_GUEST_FORMATS_LIST_ADDRESSES_H

#include "guest/mirrors.h"
#include "guest/module.h"

#include <elf.h>

/* Whether the lowest bit of a function's address selects Thumb, microMIPS or MIPS16. */
static inline bool machine_has_mode_bit(uint16_t elf_machine)
{
    return elf_machine == EM_ARM || elf_machine == EM_MIPS;
}

static inline bool list_has_mode_bit(const struct module *module)
{
    return machine_has_mode_bit(module->elf_machine);
}

bool jitsym__list_has_odd_address(const struct symbols *symbols);

/*
 * A list that has high 32-bit addresses both with and without their sign extended gets the short
 * form throughout, unless its guest may have both as different places. Others stay as written.
 */
void jitsym__list_unify_sign_extension(struct module *module, struct symbols *data);

/* For an unknown architecture, only if the functions' addresses show that it has a mode bit. */
void jitsym__list_clear_mode_bits(struct module *module);

#endif
