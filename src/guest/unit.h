/* The lines and inlined calls of one compilation unit, ready for look-ups. */
#ifndef JITSYM_GUEST_UNIT_H
#define JITSYM_GUEST_UNIT_H

#include "guest/name.h"
#include "util/vector.h"

/* Holds up to the next one's address; line 0 is none. */
struct guest_line {
    uint64_t address;
    const char *file;
    uint32_t line;
    bool statement;
};

struct inlined_call {
    uint64_t entry;
    struct guest_name name;
    const char *short_name; /* unqualified, for when a mangled name cannot be demangled */
    const char *call_file;
    uint32_t call_line;
    uint32_t caller; /* how many places back the inlined call around this one is; 0: none */
    uint32_t depth;  /* from 1 */
};

struct inlined_range {
    uint64_t start, end;
    uint32_t call;      /* index */
    uint32_t enclosing; /* how many places back; 0: none */
};

typedef VECTOR(char *) string_vector;

struct unit {
    VECTOR(struct guest_line) lines;
    VECTOR(struct inlined_call) calls;
    VECTOR(struct inlined_range) ranges;
    string_vector paths, names; /* owned */
};

/*
 * Takes the line table as the compiler wrote it, in address order, and the ranges in any order.
 * Leaves one line an address.
 */
int jitsym__unit_finish(struct unit *unit);

const struct guest_line *jitsym__unit_line(const struct unit *unit, uint64_t address);

/* The innermost call that covers the address, or NULL. */
struct inlined_call *jitsym__unit_call(const struct unit *unit, uint64_t address);

void jitsym__unit_free(struct unit *unit);

#endif
