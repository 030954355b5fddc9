/* The output for the process's own unwinders. Every call needs LOCK_OUTPUTS. */
#ifndef JITSYM_UNWIND_UNWIND_OUTPUT_H
#define JITSYM_UNWIND_UNWIND_OUTPUT_H

#include "output/output.h"
#include "unwind/unwinders.h"
#include "util/ranges.h"

extern const struct output_type jitsym__unwind_output;

/* The lowest region that overlaps the range. Empty if there is none. */
struct range jitsym__unwind_output_find(const struct output *output, struct range range);

/*
 * Adds a region that overlaps no other, with the live blocks in it, and fills an empty buffer with
 * its .debug_frame. Returns 0 or -ENOMEM.
 */
int jitsym__unwind_output_add(struct output *output, struct range range,
                              const struct unwinders *unwinders, const struct index *blocks,
                              struct buffer *debug_frame);

void jitsym__unwind_output_remove(struct output *output, struct range region,
                                  const struct index *blocks);

#endif
