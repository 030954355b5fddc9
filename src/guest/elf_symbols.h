#ifndef JITSYM_GUEST_ELF_SYMBOLS_H
#define JITSYM_GUEST_ELF_SYMBOLS_H

#include "guest/elf_file.h"
#include "guest/symbols.h"

/* Adds the functions of .symtab, or else of .dynsym. False, with a libelf error, if unreadable. */
bool jitsym__read_elf_symbols(const struct elf_file *file, struct symbols *symbols);

#endif
