/* A unit's files and its line table. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_LINES_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_LINES_H

#include "guest/formats/elf/dwarf_decoder.h"

/* Each returns whether libdw could read them. The rows come after the unit's functions. */
bool jitsym__dwarf_lines_read_files(struct decoder *decoder, Dwarf_Die *unit);
bool jitsym__dwarf_lines_read_rows(const struct decoder *decoder, Dwarf_Die *unit);

/* The same pointer for each use of a file. NULL if the unit has no file of that number. */
const char *jitsym__dwarf_lines_path(const struct decoder *decoder, size_t file);

#endif
