/* What one file of public calls needs of another. */
#ifndef JITSYM_API_INTERNAL_CALLS_H
#define JITSYM_API_INTERNAL_CALLS_H

#include "api/context.h"

/* cache_calls.c. Both need LOCK_OUTPUTS, and take a NULL context. */

/* As jitsym_cache_map(), for a size in whole pages. */
int jitsym__cache_calls_map(struct jitsym *js, void *at, size_t size, int prot, void **code);

int jitsym__cache_calls_unmap(struct jitsym *js, void *code);

/* chain.c */

/* For a context that has left the process's list. */
void jitsym__chain_free(struct call_chain *chain);

/* guest_calls.c */

/*
 * Once an output is on: loads the files that JITSYM names, unless the context has them as the
 * guest's architecture needs them read. A failure is logged. Hold no lock.
 */
void jitsym__guest_calls_load_users(struct jitsym *js);

/* machine.c */

/* Checks it and replaces the context's; NULL takes that away. Hold no lock. */
int jitsym__machine_set(struct jitsym *js, const struct jitsym_machine *given, const char *name);

/* regions.c: a context's unwinding regions. */

/* Ends those that lie wholly inside the range. Needs LOCK_OUTPUTS. */
void jitsym__regions_forget(struct jitsym *js, struct range range);

#endif
