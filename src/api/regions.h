/* A context's unwinding regions. */
#ifndef JITSYM_API_REGIONS_H
#define JITSYM_API_REGIONS_H

#include "api/context.h"

/* Ends those that lie wholly inside the range. Needs LOCK_OUTPUTS. */
void jitsym__regions_forget(struct jitsym *js, struct range range);

#endif
