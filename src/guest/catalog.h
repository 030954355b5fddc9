/*
 * A whole module as blocks: one for each function, with a few bytes of memory that never runs for
 * each place in it that a breakpoint can take.
 */
#ifndef JITSYM_GUEST_CATALOG_H
#define JITSYM_GUEST_CATALOG_H

#include "block/block_list.h"
#include "guest/guest_options.h"
#include "guest/module.h"

/* All zero is empty. */
struct catalog {
    block_vector blocks; /* owned, in address order */
    void *memory;        /* mapped */
    size_t memory_size;
};

/* Decodes the whole module, under a guest lock. Free the catalog after a failure too. */
int jitsym__catalog_build(struct catalog *catalog, struct module *module,
                          const struct block_owner *owner, const struct guest_options *options);

/* Whether a debugger has a breakpoint so many bytes into the module's function of that number. */
bool jitsym__catalog_has_trap(const struct catalog *catalog, size_t function, uint64_t offset);

/* The same for the place after the function's prologue. */
bool jitsym__catalog_has_trap_at_body(const struct catalog *catalog, size_t function);

void jitsym__catalog_free(struct catalog *catalog);

#endif
