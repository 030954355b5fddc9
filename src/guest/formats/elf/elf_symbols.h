#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_SYMBOLS_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_SYMBOLS_H

#include "guest/formats/elf/elf_file.h"
#include "guest/symbols.h"
#include "util/ranges.h"

/*
 * Adds the functions of the best table that has any: the .symtab of the debug file, which may be
 * closed, the program's own, or its dynamic symbols. False if a table was corrupt, even in part.
 */
bool jitsym__elf_symbols_read(const struct elf_file *program, const struct elf_file *debug,
                              const struct ranges *code, struct symbols *symbols);

#endif
