#ifndef JITSYM_API_MACHINE_H
#define JITSYM_API_MACHINE_H

#include "api/context.h"

/* Checks it and replaces the context's; NULL takes that away. Hold no lock. */
int jitsym__machine_set(struct jitsym *js, const struct jitsym_machine *given, const char *name);

#endif
