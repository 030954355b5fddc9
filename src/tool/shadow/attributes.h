/* Copies one attribute of an entry, in a form that needs no other section of the guest's. */
#ifndef JITSYM_TOOL_SHADOW_ATTRIBUTES_H
#define JITSYM_TOOL_SHADOW_ATTRIBUTES_H

#include "tool/shadow/debug_info.h"

/* Leaves out one that it cannot make right. Ranges of code are the caller's to write. */
void attributes_put(struct debug_info *debug, struct die *die, Dwarf_Attribute *attribute);

static inline void die_far_reference(struct die *die, uint16_t name, uint32_t offset)
{
    put_u32(die_attribute(die, name, DW_FORM_ref_addr), offset);
}

#endif
