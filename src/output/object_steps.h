/*
 * The steps by which one output takes all functions of an object, or none. They use the output's
 * own calls for objects, and otherwise those for single blocks. Each needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_OUTPUT_OBJECT_STEPS_H
#define JITSYM_OUTPUT_OBJECT_STEPS_H

#include "output/output.h"

/* After a success, one of the other two must follow. */
int jitsym__object_steps_prepare(struct output *output, const struct object_change *change);

void jitsym__object_steps_cancel(struct output *output, const struct object_change *change);

/* Never returns -ENOMEM, since the call can no longer fail. */
int jitsym__object_steps_commit(struct output *output, const struct object_change *change);

#endif
