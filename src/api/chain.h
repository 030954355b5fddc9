/* What a context holds for its chain of guest calls: the table, and a token for each call site. */
#ifndef JITSYM_API_CHAIN_H
#define JITSYM_API_CHAIN_H

#include "util/map.h"
#include "util/vector.h"

/* Under LOCK_OUTPUTS. All zero is empty. */
struct call_chain {
    struct call_table *table;
    struct map tokens;     /* from the hash of a token's record to its address */
    VECTOR(void *) caches; /* that hold the tokens; the last has `room` bytes left */
    size_t room;
};

/* For a context that has left the process's list. */
void jitsym__chain_free(struct call_chain *chain);

#endif
