/* What one file of public calls needs of another. */
#ifndef JITSYM_API_INTERNAL_CALLS_H
#define JITSYM_API_INTERNAL_CALLS_H

#include "api/context.h"

/* cache_calls.c. Both need LOCK_OUTPUTS, and take a NULL context. */

/* As jitsym_cache_map(), for a size in whole pages. */
int jitsym__cache_calls_map(struct jitsym *js, void *at, size_t size, int prot, void **code);

int jitsym__cache_calls_unmap(struct jitsym *js, void *code);

/* chain.c */

/* Frees the chain of a context that has been taken off the process's list. */
void jitsym__chain_free(struct call_chain *chain);

/* guest_calls.c */

/*
 * Loads the symbol files that JITSYM names, if an output is on. Later calls read them again only if
 * the guest's architecture shows that they were misread. A failure is logged. Hold no lock.
 */
void jitsym__guest_calls_load_users(struct jitsym *js);

/* machine.c */

/* Checks the machine and makes it the context's. With NULL, the context has none. Hold no lock. */
int jitsym__machine_set(struct jitsym *js, const struct jitsym_machine *given, const char *name);

/* regions.c: a context's unwinding regions. */

/* Forgets the regions that lie wholly inside the range. Needs LOCK_OUTPUTS. */
void jitsym__regions_forget(struct jitsym *js, struct range range);

#endif
