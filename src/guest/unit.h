/* The lines, functions and inlined calls of one compilation unit, ready for look-ups. */
#ifndef JITSYM_GUEST_UNIT_H
#define JITSYM_GUEST_UNIT_H

#include "guest/name.h"
#include "guest/nesting.h"

/* A row of the line table. It holds up to the next one's address; line 0 is none. */
struct guest_line {
    uint64_t address;
    const char *file;
    uint32_t line;
    bool statement, ends_prologue, ends_sequence, has_discriminator;
};

/* Where a debugger's steps stop. Several can have one address. See statements.h. */
struct statement {
    uint64_t address;
    const char *file;
    uint32_t line;
    bool takes_breakpoint; /* one on its line stops here */
    bool is_second_part;   /* and also in another lexical block of the same function */
};

/* The code of a function: on its own at depth 0, or else inlined into another. */
struct instance {
    uint64_t entry_point, first_range_end;
    uint64_t body; /* where a breakpoint on it stops */
    struct guest_name name;
    /* What a debugger calls it: its name with namespaces and classes, and NULL or a better one. */
    const char *source_name, *source_linkage;
    const char *file; /* of the call; at depth 0, of the declaration */
    uint32_t line;
    /* How many places back the instance around it is, and the one of depth 0. 0: none. */
    uint32_t caller, function;
    uint32_t depth;
};

typedef VECTOR(char *) string_vector;

struct unit {
    VECTOR(struct guest_line) lines;
    VECTOR(struct statement) statements; /* by address */
    VECTOR(struct instance) instances;
    struct nesting ranges;      /* owned by the instances */
    string_vector paths, names; /* owned */
    bool has_scoped_names;      /* as C++ and Rust do */
};

/* Of several rows at one address the last owns the code, as in addr2line. Drops the others. */
void jitsym__unit_keep_owning_lines(struct unit *unit);

static inline const struct guest_line *unit_line(const struct unit *unit, uint64_t address)
{
    return vector_last_at_or_below(&unit->lines, address);
}

/* The innermost one that covers the address, or NULL. */
struct instance *jitsym__unit_instance(const struct unit *unit, uint64_t address);

/* The instance of depth 0 around one, or NULL. Takes NULL too. */
static inline struct instance *function_of(struct instance *instance)
{
    if (!instance || !instance->depth)
        return instance;
    return instance->function ? instance - instance->function : NULL;
}

/* The index of the first statement at or after the address. */
size_t jitsym__unit_first_statement(const struct unit *unit, uint64_t address);

void jitsym__unit_free(struct unit *unit);

#endif
