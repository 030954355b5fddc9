/* What all contexts share, since a process has one list for its debugger. Under LOCK_OUTPUTS. */
#ifndef JITSYM_GDB_LIST_STATE_H
#define JITSYM_GDB_LIST_STATE_H

#include "gdb/list/entry.h"
#include "gdb/symfile/bare_file.h"

struct gdb_state {
    size_t context_count;
    VECTOR(struct entry *) table; /* see entry_table.h */
    struct catalogs *catalogs;
    struct standin *standins;
    struct static_cache *static_caches;

    /* Of helper.c. */
    uint64_t last_serial;
    long unaware_tracer; /* the id of the debugger that was not told of the quiet entries */

    /* Of lifting.c. */
    struct entry moved;

    /* Of descriptor.c. */
    size_t list_user_count;
    bool has_retired_entries; /* since the last entry arrived */
    struct entry first, last, passing;
    size_t empty_file_size;
    _Alignas(uint64_t) unsigned char empty_file[BARE_FILE_SIZE];
};

extern struct gdb_state jitsym__gdb;

#endif
