/* Copies one unit's lines and inlined calls out of libdw. */
#ifndef JITSYM_GUEST_DWARF_UNIT_H
#define JITSYM_GUEST_DWARF_UNIT_H

#include "guest/discarded.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Returns 0, -ENOMEM, or -ENOEXEC with a libdw error. Free the unit in any case. */
int jitsym__decode_unit(Dwarf_Die *die, const struct guest *guest, struct unit *unit);

#endif
