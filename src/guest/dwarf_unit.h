/* Copies one unit's lines and inlined calls out of libdw. */
#ifndef JITSYM_GUEST_DWARF_UNIT_H
#define JITSYM_GUEST_DWARF_UNIT_H

#include "guest/guest.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Linkers leave the ranges of discarded functions at address 0, 1 or -1. */
static inline bool is_live_code(const struct guest *guest, uint64_t start, uint64_t end)
{
    return start < end && start >= guest->low && start < guest->high;
}

/* Returns 0, -ENOMEM, or -ENOEXEC with a libdw error. Free the unit in any case. */
int jitsym__decode_unit(Dwarf_Die *die, const struct guest *guest, struct unit *unit);

#endif
