/* Puts the shadow's sections together. */
#ifndef JITSYM_TOOL_SHADOW_FILE_H
#define JITSYM_TOOL_SHADOW_FILE_H

#include "tool/shadow/debug_info.h"
#include "tool/shadow/rows.h"

/* The link-time addresses that the guest's segments span. */
struct range file_extent(const struct shadow *shadow);

/* Frees the sections of `debug`. */
void file_write(struct buffer *out, struct debug_info *debug, const row_vector *rows);

#endif
