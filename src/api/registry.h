/* The process's contexts, and what becomes of them in a forked child and at exit. */
#ifndef JITSYM_API_REGISTRY_H
#define JITSYM_API_REGISTRY_H

#include "api/context.h"
#include "util/locks.h"

/* Under LOCK_OUTPUTS. */
struct registry {
    struct jitsym *contexts;
    struct cache *caches; /* those without a context */
    /* This process was copied in the middle of a change, so no output's state can be trusted. */
    bool is_torn_copy;
};

extern struct registry jitsym__registry;

/* Every kind of output, up to a NULL. */
extern const struct output_type *const jitsym__registry_outputs[];

/* Call it before the first lock. */
int jitsym__registry_init(void);

/* The rest need LOCK_OUTPUTS. A context's caches outlive it. */
void jitsym__registry_add_context(struct jitsym *js);
void jitsym__registry_remove_context(struct jitsym *js);

/* Starts and stops the context's outputs, unless a fork has left them beyond repair. */
int jitsym__registry_set_outputs(struct jitsym *js, uint32_t outputs);

#endif
