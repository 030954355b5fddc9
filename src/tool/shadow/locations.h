/* Rewrites the guest's DWARF expressions. What cannot be rewritten is left out: gdb says so. */
#ifndef JITSYM_TOOL_SHADOW_LOCATIONS_H
#define JITSYM_TOOL_SHADOW_LOCATIONS_H

#include "tool/shadow/debug_info.h"

/* What an expression computes. Inside it, addresses stay the guest's. */
enum expression_use {
    USE_LOCATION,
    USE_HOST_POINTER, /* the location of a pointer, which is to show as a host address */
    USE_VALUE,
    USE_CODE_ADDRESS, /* a value that is to be an address in the shadow */
    USE_MEMBER,       /* a member's host address from that of its object */
    USE_REGISTER_KEY  /* a register that only matches an argument with its entry value */
};

/* Gives the entry the attribute, which may be a list. */
void locations_put(struct debug_info *debug, struct die *die, Dwarf_Attribute *attribute,
                   enum expression_use use);

#endif
