/* From the caller's description of a block to its record. */
#ifndef JITSYM_API_DESCRIBE_H
#define JITSYM_API_DESCRIBE_H

#include "api/context.h"

/* Takes a description that has been checked. Hold no lock. Returns 0, -ENOMEM or -E2BIG. */
int jitsym__describe(struct jitsym *js, const struct jitsym_block *given, struct block **out);

#endif
