/* Copies the guest's DWARF entries, with the addresses and locations of the shadow. */
#ifndef JITSYM_TOOL_SHADOW_ENTRIES_H
#define JITSYM_TOOL_SHADOW_ENTRIES_H

#include "tool/shadow/debug_info.h"

/* The unit's own entry, which stays open for its children. */
void entries_put_unit(struct debug_info *debug, Dwarf_Die *unit, uint16_t tag);

/* Those past a limit of depth are left out. */
void entries_put_children(struct debug_info *debug, Dwarf_Die *parent, size_t depth);

#endif
