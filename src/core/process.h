/* The process's contexts, and what becomes of them in a forked child and at exit. */
#ifndef JITSYM_CORE_PROCESS_H
#define JITSYM_CORE_PROCESS_H

#include "core/context.h"
#include "core/locks.h"

/* Call it before the first lock. */
int jitsym__process_init(void);

/* The rest need LOCK_OUTPUTS. */
void jitsym__list_context(struct jitsym *js);
void jitsym__unlist_context(struct jitsym *js);

/* Opens and closes the context's outputs, unless a fork has left them beyond repair. */
int jitsym__process_set_outputs(struct jitsym *js, uint32_t outputs);

#endif
