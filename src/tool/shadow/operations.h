/* One DWARF expression of the guest, operation by operation. */
#ifndef JITSYM_TOOL_SHADOW_OPERATIONS_H
#define JITSYM_TOOL_SHADOW_OPERATIONS_H

#include "tool/shadow/locations.h"

/* False if it would not give the right value in the shadow. */
bool operations_put(struct buffer *out, const struct debug_info *debug, Dwarf_Attribute *attribute,
                    const Dwarf_Op *operations, size_t count, enum expression_use use);

#endif
