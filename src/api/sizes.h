/*
 * The size of each public struct in the release that first had it. A program that was built then
 * passes this size for ever, so none of them may become a `sizeof`.
 */
#ifndef JITSYM_API_SIZES_H
#define JITSYM_API_SIZES_H

#include "jitsym.h"

/* Exact, since the header orders its fields so that no host pads them. */
#define SIZE_UP_TO(name, last) (offsetof(struct name, last) + sizeof(((struct name *)0)->last))

/* NOLINTBEGIN(bugprone-sizeof-expression): some of the last fields are pointers. */
enum {
    /* Of these two, the fields that a caller cannot do without are enough. */
    SMALLEST_OPTIONS = SIZE_UP_TO(jitsym_options, dir),
    SMALLEST_BLOCK = SIZE_UP_TO(jitsym_block, line_count),

    SMALLEST_FRAME = SIZE_UP_TO(jitsym_frame, step_count),
    SMALLEST_FUNCTION = SIZE_UP_TO(jitsym_function, variable_stride),
    SMALLEST_GUEST = SIZE_UP_TO(jitsym_guest, reserved),
    SMALLEST_LOCATION = SIZE_UP_TO(jitsym_location, file),
    SMALLEST_MACHINE = SIZE_UP_TO(jitsym_machine, reserved),
    SMALLEST_OBSERVER = SIZE_UP_TO(jitsym_observer, flushed),

    /* A stride of 0 stands for these. */
    SMALLEST_INLINE = SIZE_UP_TO(jitsym_inline, reserved),
    SMALLEST_VARIABLE = SIZE_UP_TO(jitsym_variable, flags)
};
/* NOLINTEND(bugprone-sizeof-expression) */

#endif
