/* A unit's functions, inlined calls and lexical blocks. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_SCOPES_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_SCOPES_H

#include "guest/formats/elf/dwarf_decoder.h"

void jitsym__dwarf_scopes_read(struct decoder *decoder, Dwarf_Die *unit);

#endif
