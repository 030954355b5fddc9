/* Puts catalogs on the debugger's list, and takes them off. Every call needs LOCK_OUTPUTS. */
#ifndef JITSYM_GDB_BREAKPOINTS_CATALOG_ENTRIES_H
#define JITSYM_GDB_BREAKPOINTS_CATALOG_ENTRIES_H

#include "gdb/breakpoints/catalogs.h"

/* Lists a module's catalog. On success it is moved out of `catalog`. Returns 0 or -ENOMEM. */
int jitsym__catalog_entries_add(struct catalogs *catalogs, const struct module *module,
                                struct catalog *catalog);

/* These need no memory. */
void jitsym__catalog_entries_drop(struct catalogs *catalogs, const struct module *module);
void jitsym__catalog_entries_drop_all(struct catalogs *catalogs);

#endif
