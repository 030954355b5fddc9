/*
 * Each module's functions and lines, on memory that never runs. Without them, gdb moves a
 * breakpoint on an untranslated line to whichever later line comes first, and disables one whose
 * code is flushed. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_CATALOGS_H
#define JITSYM_GDB_BREAKPOINTS_CATALOGS_H

#include "gdb/list/entry.h"
#include "guest/catalog.h"

struct listed_catalog {
    uint64_t module; /* its id */
    struct catalog catalog;
    struct entry *entry;
    unsigned merge_count;
};

/* Those of one context, oldest first. Neighbours may share an entry. */
struct catalogs {
    VECTOR(struct listed_catalog);
    const struct block_owner *owner;
    struct catalogs *next; /* of another context */
};

/* Between these two calls, jitsym__catalogs_find() searches them. */
void jitsym__catalogs_start(struct catalogs *catalogs, const struct block_owner *owner);
void jitsym__catalogs_stop(struct catalogs *catalogs);

/* That of the module which named the stretch, or NULL. */
const struct catalog *jitsym__catalogs_find(const struct block *block, const struct scope *stretch);

#endif
