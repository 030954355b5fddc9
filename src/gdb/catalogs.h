/*
 * Each module's functions and lines, on memory that never runs. Without them, gdb moves a
 * breakpoint on an untranslated line to whichever later line comes first, and disables one whose
 * code is flushed. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_CATALOGS_H
#define JITSYM_GDB_CATALOGS_H

#include "gdb/entry.h"
#include "guest/catalog.h"

struct listed_catalog {
    const struct module *module;
    struct catalog catalog;
    struct entry *entry;
    unsigned merge_count;
};

/* Those of one context, oldest first. Neighbours may share an entry. */
struct catalogs {
    VECTOR(struct listed_catalog);
};

/* Takes the catalog on success, and leaves it all zero. Returns 0 or -ENOMEM. */
int jitsym__catalogs_add(struct catalogs *catalogs, const struct module *module,
                         struct catalog *catalog);

/* These need no memory. */
void jitsym__catalogs_drop(struct catalogs *catalogs, const struct module *module);
void jitsym__catalogs_drop_all(struct catalogs *catalogs);

#endif
