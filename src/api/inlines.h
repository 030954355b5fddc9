/* The calls that the JIT itself has inlined into a block. */
#ifndef JITSYM_API_INLINES_H
#define JITSYM_API_INLINES_H

#include "block/draft.h"
#include "util/log.h"

/* Checks them, and adds them to the draft's one open stretch. */
int jitsym__inlines_describe(struct draft *draft, const struct jitsym_block *given,
                             const struct logger *log);

#endif
