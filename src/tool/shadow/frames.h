/* The shadow's .debug_frame, by which gdb itself goes from a guest's frame to its caller. */
#ifndef JITSYM_TOOL_SHADOW_FRAMES_H
#define JITSYM_TOOL_SHADOW_FRAMES_H

#include "tool/shadow/rows.h"

void frames_put(struct buffer *out, const struct shadow *shadow, const row_vector *rows);

#endif
