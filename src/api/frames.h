/* From the several ways to give a block's frame to the one that records have. */
#ifndef JITSYM_API_FRAMES_H
#define JITSYM_API_FRAMES_H

#include "api/context.h"

/*
 * Sets the head's flags and count of steps, and points `steps` at those. They may lie in `storage`.
 * Returns 0, -ENOMEM, or the error of bad CFI.
 */
int jitsym__frames_choose(const struct jitsym *js, const struct jitsym_block *given,
                          struct block *head, step_vector *storage,
                          const struct jitsym_frame_step **steps);

#endif
