/* The shadow's .debug_line. The guest's file number N becomes N + 1. */
#ifndef JITSYM_TOOL_SHADOW_LINES_H
#define JITSYM_TOOL_SHADOW_LINES_H

#include "tool/shadow/debug_info.h"

/* For the unit that was just written. One without code of its own has only files. */
void lines_put_unit(struct debug_info *debug, Dwarf_Die *unit, bool has_code);

/* Whether the open unit's table has a row with a line at the very address. */
bool lines_has_row_at(const struct debug_info *debug, uint64_t address);

#endif
