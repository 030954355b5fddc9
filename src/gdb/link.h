/*
 * The memory that the helper script reads and writes. The script never calls into the process. It
 * takes every offset from the table in link.c, so only a change of meaning needs a new version.
 */
#ifndef JITSYM_GDB_LINK_H
#define JITSYM_GDB_LINK_H

#include "gdb/entry.h"
#include "util/host.h"

enum {
    LINK_VERSION = 3,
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
    /* Never runs. It keeps each `jitsym break` alive while its guest PC has no code. */
    _Alignas(LONGEST_TRAP) unsigned char parking[MOST_WATCHED_PCS][LONGEST_TRAP];
};

struct helper_link {
    struct helper_request request;
    struct helper_report report;
    const void *contexts; /* the address of their list's head, once one has been opened */
};

/* A struct's member, a whole struct, or with a size of 0 a constant, which is in `offset`. */
struct published {
    char name[32];
    uint32_t offset, size;
};

/* Where all that the helper and the server read and write begins. */
struct roots {
    struct entry *first, *last;
    struct helper_request *request;
    struct helper_report *report;
    void (*hook)(void);
    struct jit_descriptor *descriptor;
    const void *catalogs, *cpus; /* each the address of a list's head */
    const void *const *contexts;
    struct server_wishes *server;
};

/* The helper knows these members, each a word, and learns the rest from the table. */
struct gdb_link {
    uintptr_t version;
    const struct gdb_link *self; /* wrong until the dynamic linker has relocated us */
    const struct published *table;
    uintptr_t table_count;
    const struct roots *roots;
    uintptr_t reserved; /* the size of an exported variable is part of the ABI */
};

__attribute__((visibility("default"))) extern const struct gdb_link jitsym_gdb_link;

/* Returns the same memory for the life of the process. */
struct helper_link *jitsym__link(void);

#endif
