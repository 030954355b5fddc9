/* What other calls need of the code caches. Both need LOCK_OUTPUTS, and take a NULL context. */
#ifndef JITSYM_API_CACHES_H
#define JITSYM_API_CACHES_H

#include "api/context.h"

/* As jitsym_cache_map(), for a size in whole pages. */
int jitsym__caches_map(struct jitsym *js, void *at, size_t size, int prot, void **code);

int jitsym__caches_unmap(struct jitsym *js, void *code);

#endif
