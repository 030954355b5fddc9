#ifndef JITSYM_TOOL_FRAME_READER_H
#define JITSYM_TOOL_FRAME_READER_H

#include "core/buffer.h"
#include "tool/cursor.h"

/* Appends the first FDE's rules as frame steps. False if it has none, or one that no step says. */
bool read_frame_steps(struct cursor eh_frame, struct buffer *steps);

#endif
