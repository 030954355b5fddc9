/* Plays the debugger: follows the library's notifications, and reads its files with libdw. */
#ifndef JITSYM_TESTS_READ_GDB_H
#define JITSYM_TESTS_READ_GDB_H

#include <stdbool.h>
#include <stddef.h>

struct gdb_view {
    char symbol[128]; /* empty if nothing covers the address */
    char file[256];
    int line;
    int cfa_register, cfa_offset;
};

/* Also checks that at most one section, and one symbol, covers the address. */
struct gdb_view gdb_view_of(const void *address);

/* Also checks that the list holds exactly the entries that were announced. */
size_t gdb_entry_count(void);

size_t gdb_symbol_count(void);

#endif
