/*
 * A catalog shows gdb all of a module's functions and lines, on an anchor. Without it, gdb would
 * move a breakpoint on an untranslated line to whichever later line is translated first, and
 * disable one whose code is flushed. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_CATALOGS_H
#define JITSYM_GDB_BREAKPOINTS_CATALOGS_H

#include "gdb/list/entry.h"
#include "guest/catalog.h"
#include "util/range_tree.h"

/* The entry for the catalogs of the modules from one id up to that of the next group. */
struct catalog_group {
    uint64_t first_module;
    struct entry *entry;
    unsigned merge_count;
};

/* The catalogs of one context. */
struct catalogs {
    struct range_tree by_module;         /* numbered by the modules' ids; owned */
    VECTOR(struct catalog_group) groups; /* oldest first */
    const struct block_owner *owner;
    struct catalogs *next; /* of another context */
};

/* Between these two calls, jitsym__catalogs_find() searches them. */
void jitsym__catalogs_start(struct catalogs *catalogs, const struct block_owner *owner);
void jitsym__catalogs_stop(struct catalogs *catalogs);

/* The catalog of the module that the stretch's name came from, or NULL if it has none. */
const struct catalog *jitsym__catalogs_find(const struct block *block, const struct scope *stretch);

#endif
