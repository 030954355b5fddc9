/* The memory that jitsym-gdb.py reads and writes. Private: the script checks the version. */
#ifndef JITSYM_GDB_LINK_H
#define JITSYM_GDB_LINK_H

#include "gdb/entry.h"

enum {
    LINK_VERSION = 1,
    MOST_PATTERNS = 256,
    MOST_WATCHED_PCS = 64
};

/* What one breakpoint could match. */
struct pattern {
    uint32_t line;    /* 0: `text` is a word of a function's name, not a file */
    uint32_t nearest; /* the lowest line seen so far at or after it */
    char text[248];
};

struct helper_request {
    /* Set only while the process runs, so that a detach leaves neither. */
    uint32_t armed, filtering;
    uint32_t pattern_count, watched_count;
    /* Work for catch_up. */
    uint32_t watched_changed;
    _Atomic uint32_t any_quiet;
    uint64_t watched[MOST_WATCHED_PCS]; /* guest PCs, for `jitsym break` */
    struct pattern patterns[MOST_PATTERNS];
};

struct gdb_link {
    uintptr_t version;
    const struct gdb_link *self; /* wrong until the dynamic linker has relocated us */
    struct entry *first, *last;
    void (*catch_up)(void);
    struct helper_request *request;
};

extern struct helper_request jitsym__request;

#endif
