/* The memory through which the helper and the library talk. The helper never calls into the
 * process. */
#ifndef JITSYM_GDB_BREAKPOINTS_MAILBOX_H
#define JITSYM_GDB_BREAKPOINTS_MAILBOX_H

#include "block/block.h"
#include "util/host.h"

enum {
    MOST_PATTERNS = 256,
    MOST_WATCHED_PCS = 64
};

/* What one breakpoint could match. */
struct pattern {
    uint32_t line;    /* 0: `text` is a word of a function's name, not a file */
    uint32_t nearest; /* the lowest line seen so far at or after it */
    char text[248];
};

/* What the helper asks of the library. */
struct helper_request {
    /* Set only while the process runs, so that a detach leaves neither. */
    uint32_t armed, filtering;
    uint32_t pattern_count, watched_count;
    /* Of some breakpoint: no pattern describes it; and no catalog shows it, as with `hbreak`. */
    uint32_t has_unmatchable, leaves_no_trap;
    uint32_t has_addresses;             /* some breakpoint is at a host address */
    uint64_t copied_serial;             /* gdb has a copy of each quiet entry up to this one */
    uint64_t watched[MOST_WATCHED_PCS]; /* guest PCs, for `jitsym break` */
    struct pattern patterns[MOST_PATTERNS];
};

/* What the library tells the helper. */
struct helper_report {
    uint32_t any_quiet;
    /* Of blocks that no catalog covers: all, and those announced for lack of a pattern. */
    uint32_t uncatalogued_count, unmatched_count;
    /* During a notification: a block with a watched PC has come, or is about to go. */
    const struct block *site_added, *site_removed;
    /* During a notification: for the helper to write. It clears this once it has. */
    const struct patch *patch;
    /* Constants that are known only at run time. The hook may be another JIT's. */
    void (*hook)(void);
    const struct host *host;
    /* Room for one trap in memory that never runs. Each `jitsym break` always has a place there. */
    void *anchor;
};

struct mailbox {
    struct helper_request request;
    struct helper_report report;
};

extern struct mailbox jitsym__mailbox;

/* Fills in the report's constants. Needs LOCK_OUTPUTS. */
void jitsym__mailbox_open(void (*hook)(void));

#endif
