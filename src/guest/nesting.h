/* Address ranges that lie inside one another, as a function's scopes do. */
#ifndef JITSYM_GUEST_NESTING_H
#define JITSYM_GUEST_NESTING_H

#include "util/vector.h"

struct nested_range {
    uint64_t start, end;
    uint32_t owner;     /* an outer scope has a lower number than those inside it */
    uint32_t enclosing; /* how many places back; 0: none */
};

struct nesting {
    VECTOR(struct nested_range);
};

/* Takes the ranges in any order, and makes them ready for look-ups. */
void jitsym__nesting_finish(struct nesting *nesting);

/* The innermost range that covers the address, or NULL. */
const struct nested_range *jitsym__nesting_find(const struct nesting *nesting, uint64_t address);

/* The same, and gives an address up to which the answer stays the same. */
const struct nested_range *jitsym__nesting_find_span(const struct nesting *nesting,
                                                     uint64_t address, uint64_t *end);

#endif
