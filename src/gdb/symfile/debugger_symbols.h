/* A block's ELF symbols, for a debugger. */
#ifndef JITSYM_GDB_SYMFILE_DEBUGGER_SYMBOLS_H
#define JITSYM_GDB_SYMFILE_DEBUGGER_SYMBOLS_H

#include "dwarf/naming.h"

struct symbol_writer {
    struct buffer *symbols, *names;
    size_t names_before; /* the size of the string table without `names` */
    size_t section;
    enum naming naming;
};

/* Returns the offset among all names at which block_name() stands as it is, or 0. */
uint32_t jitsym__debugger_symbols_put(const struct symbol_writer *writer,
                                      const struct block *block);

#endif
