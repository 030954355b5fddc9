/* Units for the guest's functions that have only a symbol. */
#ifndef JITSYM_TOOL_SHADOW_SYMBOL_UNITS_H
#define JITSYM_TOOL_SHADOW_SYMBOL_UNITS_H

#include "tool/shadow/debug_info.h"

void symbol_units_put(struct debug_info *debug);

#endif
