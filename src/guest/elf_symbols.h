#ifndef JITSYM_GUEST_ELF_SYMBOLS_H
#define JITSYM_GUEST_ELF_SYMBOLS_H

#include "guest/elf_file.h"
#include "guest/symbols.h"

/*
 * Adds the functions of the .symtab in `table_file`, or else of its .dynsym. That is the program
 * itself or its debug file. False if the table is unreadable.
 */
bool jitsym__read_elf_symbols(const struct elf_file *program, const struct elf_file *table_file,
                              struct symbols *symbols);

#endif
