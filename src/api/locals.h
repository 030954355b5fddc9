/* The variables of a block. */
#ifndef JITSYM_API_LOCALS_H
#define JITSYM_API_LOCALS_H

#include "block/draft.h"
#include "output/settings.h"

/*
 * Checks them, and adds them to a draft that has all its scopes. Those of a declared function have
 * no place, and last for all of it.
 */
int jitsym__locals_describe(struct draft *draft, const struct jitsym_block *given, bool is_declared,
                            const struct settings *settings);

#endif
