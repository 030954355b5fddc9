/* The rules of a region's FDE: DWARF expressions that read its slots and the table of layouts. */
#ifndef JITSYM_UNWIND_RULES_H
#define JITSYM_UNWIND_RULES_H

#include "unwind/region.h"

void jitsym__rules_put(struct buffer *out, const struct region *region,
                       const struct layouts *layouts, bool for_debugger);

#endif
