/* Copies one unit's lines and inlined calls out of libdw. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_UNIT_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_UNIT_H

#include "guest/formats/elf/discarded.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* The first thing that could not be read. Both strings last as long as the Dwarf does. */
struct dwarf_loss {
    const char *what;   /* NULL: nothing */
    const char *detail; /* may be NULL */
};

/* With libdw's own words for its last error, if it had one. */
static inline void note_libdw_loss(struct dwarf_loss *loss, const char *what)
{
    int error = dwarf_errno();
    if (!loss->what)
        *loss = (struct dwarf_loss){what, error ? dwarf_errmsg(error) : NULL};
}

/* Keeps what can be read. Returns 0 or -ENOMEM; free the unit in either case. */
int jitsym__dwarf_unit_decode(Dwarf_Die *die, const struct module *module, struct unit *unit,
                              struct dwarf_loss *loss);

#endif
