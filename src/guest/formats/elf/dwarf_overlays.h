/*
 * DWARF does not say which section an address is in. So an overlay takes the units whose functions
 * are its own symbols.
 */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_OVERLAYS_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_OVERLAYS_H

#include "guest/formats/elf/dwarf_index.h"

/* Gives the overlay its source. The index, which may be NULL, stays its file's. */
int jitsym__dwarf_overlays_attach(struct module *overlay, struct dwarf_index *index);

#endif
