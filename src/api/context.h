/* A context: one code cache's outputs and guests. */
#ifndef JITSYM_API_CONTEXT_H
#define JITSYM_API_CONTEXT_H

#include "gdb/region_entries.h"
#include "guest/guest_set.h"
#include "guest/listing.h"
#include "output/output_set.h"
#include "output/server_notices.h"
#include "util/map.h"

/* The library is built with hidden visibility; the version script names these too. */
#define PUBLIC __attribute__((visibility("default")))

/* The table for the chain of guest calls, and a token for each call site. All zero is empty. */
struct call_chain {
    struct call_table *table;
    struct map tokens;     /* from the hash of a token's record to its address */
    VECTOR(void *) caches; /* that hold the tokens; the last has `room` bytes left */
    size_t room;
};

struct jitsym {
    struct output_set outputs;
    struct settings settings;

    /* Changed under LOCK_GUESTS_EXCLUSIVE. */
    struct guest_set guests;
    _Atomic uint32_t outputs_with_every_module;
    _Atomic uint32_t outputs_on_demand; /* on only for gdb's helper: see gdb_on_demand.h */

    /* The files that JITSYM names are loaded. A bool's exchange would need libatomic on RISC-V. */
    _Atomic int has_users_guests;
    _Atomic bool lists_instructions; /* some block had more than one guest PC */

    /* Changed under LOCK_OUTPUTS. */
    struct cache *caches;
    struct sources sources;
    struct listing listing;
    struct call_chain chain;
    struct region_entries region_entries;
    bool has_evicted;
    _Atomic bool has_had_caches;
    struct jitsym *next;
};

static inline uint32_t outputs_of(const struct jitsym *js)
{
    return js ? outputs_on(&js->outputs) : 0;
}

static inline bool has_server(const struct jitsym *js)
{
    return jitsym__server_wishes.is_attached && outputs_of(js);
}

/*
 * Call it before an output is switched on. If all were off, the context has missed removals and
 * unloads, so this forgets its blocks and guests. Needs LOCK_GUESTS_EXCLUSIVE and LOCK_OUTPUTS.
 */
void jitsym__context_forget_if_off(struct jitsym *js);

/* Tells the outputs of the modules that came and went. Needs LOCK_GUESTS_EXCLUSIVE. */
void jitsym__context_tell_modules(struct jitsym *js);

/* Only of those that came, and to these outputs whether they want modules or not. */
void jitsym__context_tell_new_modules(struct jitsym *js, uint32_t outputs);

/*
 * Tells the modules to an output that has only now begun to want them, as when a debugger attaches.
 * Hold no lock.
 */
void jitsym__context_catch_up(struct jitsym *js);

/* Says that the new block has evicted so many live ones. Needs LOCK_OUTPUTS. */
void jitsym__context_log_eviction(struct jitsym *js, const struct block *block, size_t count);

#endif
