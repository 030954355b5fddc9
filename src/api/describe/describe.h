/* From the caller's description of a block to its record. */
#ifndef JITSYM_API_DESCRIBE_DESCRIBE_H
#define JITSYM_API_DESCRIBE_DESCRIBE_H

#include "api/context.h"

/* A block flag that no caller can set: the description is of a function that has no code yet. */
enum {
    DESCRIBES_DECLARATION = 1 << 30
};

/*
 * Takes a description that jitsym__check_block() has passed. Hold no lock. Returns 0, -ENOMEM, or
 * the error of a bad argument.
 */
int jitsym__describe(struct jitsym *js, const struct jitsym_block *given, struct block **out);

#endif
