/* Changes to a unit's entries that move none of them. libdw reads the original all the while. */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_DWARF_PATCHES_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_DWARF_PATCHES_H

#include "tool/serve/symbol_files/overlay.h"

#include <elfutils/libdw.h>

struct patched_unit {
    struct overlay_copy *copy;
    Dwarf_Die root;
    Dwarf_Half version;
    uint8_t address_size, offset_size;
    uint64_t filler_code; /* of the abbreviation that hides an entry; 0 until one is hidden */
};

/* Leaves a function or the unit only these ranges. One that has a single range keeps all or none.
 */
void patch_ranges(struct patched_unit *unit, Dwarf_Die *entry, const range_vector *ranges);

/* Turns an entry into one that means nothing. */
void patch_hide_entry(struct patched_unit *unit, Dwarf_Die *entry);

/* No other unit may refer to it. */
void patch_hide_unit(struct patched_unit *unit);

/* Whether the unit can refer to entries of other units. */
bool unit_refers_to_others(Dwarf_Die *root);

#endif
