/* A module's functions, sorted by their link-time addresses. */
#ifndef JITSYM_GUEST_SYMBOLS_H
#define JITSYM_GUEST_SYMBOLS_H

#include "guest/name.h"
#include "util/vector.h"

struct symbol {
    uint64_t start, end;
    struct guest_name name;
    uint32_t order;     /* in its file */
    uint32_t enclosing; /* how many places back the symbol around this one is; 0: none */
    uint8_t rank;       /* of aliases, the highest names the function */
    bool sized;         /* if not, `end` is a bound, and any later symbol ends it sooner */
    bool is_mark;       /* of a place such as a segment's start, so any alias is a better name */
    bool shadows_host;
    bool is_stub;        /* in a procedure linkage table */
    uint8_t local_entry; /* on ppc64 ELFv2: how many bytes the calls from its own file skip */
};

/* A further name of the function that starts there. */
struct alias {
    uint64_t start;
    const char *name;
};

struct symbols {
    VECTOR(struct symbol);
    VECTOR(struct alias) aliases; /* by address */
    size_t sorted_count;
    bool has_cxx;
};

/* The name must outlive the table. An empty one only ends the symbol before it. */
void jitsym__symbols_add(struct symbols *symbols, struct symbol symbol);

/* Makes the table ready for look-ups. More may be added, and then it needs this again. */
void jitsym__symbols_sort(struct symbols *symbols);

/* Sorts it for good. Takes the dynamic linker's lock, so hold none of ours. */
int jitsym__symbols_finish(struct symbols *symbols);

struct symbol *jitsym__symbols_find(const struct symbols *symbols, uint64_t address);
void jitsym__symbols_free(struct symbols *symbols);

#endif
