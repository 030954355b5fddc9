/* The entries of one stretch: its function, and the calls that are inlined into it. */
#ifndef JITSYM_ELF_FUNCTIONS_H
#define JITSYM_ELF_FUNCTIONS_H

#include "elf/info.h"

/* The outer function in which another is hidden from `break`. gdb/script/spots.py knows it too. */
#define COVER_FUNCTION "jitsym_block"

void jitsym__functions_put(const struct unit_writer *writer, const struct block *block,
                           const struct stretch *stretch);

#endif
