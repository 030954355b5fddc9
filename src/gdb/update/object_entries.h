/* Puts a JIT's own object into the table of entries, and ends it. See list/object_ring.h. */
#ifndef JITSYM_GDB_UPDATE_OBJECT_ENTRIES_H
#define JITSYM_GDB_UPDATE_OBJECT_ENTRIES_H

#include "block/object.h"
#include "gdb/list/entry.h"
#include "output/settings.h"

/*
 * Makes the object's entries as a chain, and room for them in the table. That may cut other entries
 * in two, which changes nothing that they describe. Returns 0 or -ENOMEM.
 */
int jitsym__object_entries_plan(const struct object *object, const struct settings *settings,
                                struct entry **chain);

/* One of these follows a plan that has succeeded. */
void jitsym__object_entries_cancel(struct entry *chain);
void jitsym__object_entries_announce(struct entry *chain, bool is_replay, const struct logger *log);

/*
 * Ends the object that the entry is a part of, if there is one. Call jitsym__standin_prune() once
 * all its functions are on the list again.
 */
void jitsym__object_entries_end(struct entry *entry, const struct settings *settings);

#endif
