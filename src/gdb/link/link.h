/*
 * The link is the one exported variable through which the helper and the server find the library's
 * state from outside the process. The helper takes every offset from the table in link.c, so only a
 * change of meaning needs a new version.
 */
#ifndef JITSYM_GDB_LINK_LINK_H
#define JITSYM_GDB_LINK_LINK_H

#include "gdb/breakpoints/mailbox.h"
#include "gdb/list/entry.h"

enum {
    LINK_VERSION = 3
};

/*
 * One row of the table: a struct's member, a whole struct, or a constant. A constant has a size of
 * 0, and its value in `offset`.
 */
struct published {
    char name[32];
    uint32_t offset, size;
};

/* How to walk the contexts, whose struct belongs to a higher layer. All zero before the first. */
struct context_list {
    const void *head; /* the address of the variable that points to the newest */
    uint32_t outputs_offset, next_offset;
};

/* The starting points of everything that the helper and the server read and write. */
struct roots {
    struct entry *first, *last;
    struct helper_request *request;
    struct helper_report *report;
    void (*hook)(void);
    struct jit_descriptor *descriptor;
    const void *cpus; /* the address of a list's head */
    const struct context_list *contexts;
    struct server_wishes *server;
    const uint32_t *outputs_ever_on;
    void (*refresh_code)(const void *start, const void *end);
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

void jitsym__link_set_contexts(struct context_list list);

#endif
