/* The process's contexts, and what becomes of them in a forked child and at exit. */
#ifndef JITSYM_API_PROCESS_H
#define JITSYM_API_PROCESS_H

#include "api/context.h"
#include "util/locks.h"

/* Under LOCK_OUTPUTS. */
struct process_state {
    struct jitsym *contexts;
    struct cache *caches; /* those without a context */
    /* This process was copied in the middle of a change, so no output's state can be trusted. */
    bool is_torn_copy;
};

extern struct process_state jitsym__process;

/* Every kind of output, up to a NULL. */
extern const struct output_type *const jitsym__process_outputs[];

/* Call it before the first lock. */
int jitsym__process_init(void);

/* The rest need LOCK_OUTPUTS. A context's caches outlive it. */
void jitsym__process_add_context(struct jitsym *js);
void jitsym__process_remove_context(struct jitsym *js);

/* Starts and stops the context's outputs, unless a fork has left them beyond repair. */
int jitsym__process_set_outputs(struct jitsym *js, uint32_t outputs);

#endif
