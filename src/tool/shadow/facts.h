/* What the helper must know of a shadow, as one JSON object. Addresses are at link time. */
#ifndef JITSYM_TOOL_SHADOW_FACTS_H
#define JITSYM_TOOL_SHADOW_FACTS_H

#include "tool/shadow/debug_info.h"
#include "tool/shadow/rows.h"

void facts_print(const struct debug_info *debug, const row_vector *rows);

#endif
