/* Copies one unit's lines, functions and inlined calls out of libdw. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_UNIT_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_UNIT_H

#include "guest/formats/elf/dwarf_decoder.h"

/* Keeps what can be read. Returns 0 or -ENOMEM; free the unit in either case. */
int jitsym__dwarf_unit_decode(Dwarf_Die *die, const struct module *module, struct unit *unit,
                              struct dwarf_loss *loss);

#endif
