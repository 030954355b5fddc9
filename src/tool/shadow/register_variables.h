/* The guest's registers as variables of the shadow. */
#ifndef JITSYM_TOOL_SHADOW_REGISTER_VARIABLES_H
#define JITSYM_TOOL_SHADOW_REGISTER_VARIABLES_H

#include "tool/shadow/debug_info.h"

/*
 * By their own names they belong to each unit, where they come before the host's names and after
 * the guest's. With the prefix `guest_` they are global.
 */
void register_variables_put(struct debug_info *debug, bool with_prefix);

#endif
