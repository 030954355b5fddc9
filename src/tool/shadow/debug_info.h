/* The state of writing a shadow's DWARF, which keeps every entry of the guest's. */
#ifndef JITSYM_TOOL_SHADOW_DEBUG_INFO_H
#define JITSYM_TOOL_SHADOW_DEBUG_INFO_H

#include "tool/shadow/shadow.h"

typedef VECTOR(uint64_t) address_vector;

enum {
    TYPE_SIZES = 7, /* 1 to 64 bytes */
    TYPE_ENCODINGS = 3
};

struct landing {
    uint64_t key; /* where the guest's entry lies in our memory */
    uint32_t offset;
};

/* It is written twice: the first pass learns where each entry lands, for references to it. */
struct debug_info {
    const struct shadow *shadow;
    struct buffer info, lines, locations, ranges;
    struct abbreviations abbreviations;
    bool is_first_pass;
    VECTOR(struct landing) landings;
    struct ranges described;     /* the code of the functions that have an entry */
    address_vector statements;   /* each as its address and then its line */
    address_vector bare_entries; /* of functions without a prologue: they have a second row */

    /* Of the open unit. */
    size_t unit_start;
    Dwarf_Die *line_unit; /* the entry that has its line table */
    address_vector function_entries;
    uint32_t base_types[TYPE_ENCODINGS][TYPE_SIZES]; /* of our own, by their offsets in it */
};

/* Fills all four sections. */
void debug_info_write(struct debug_info *debug);

/* The unit's own entry follows its beginning. */
void debug_info_begin_unit(struct debug_info *debug);
void debug_info_end_unit(struct debug_info *debug);

/* Expressions refer to types by offsets of variable length, so these come first in each unit. */
void debug_info_put_base_types(struct debug_info *debug);

/* The entry's offset in the section. One that was not copied gives that of a type without a name.
 */
uint32_t debug_info_offset_of(const struct debug_info *debug, const Dwarf_Die *die);

/* The offset in the unit of a type for DW_ATE_signed, DW_ATE_float or any other; 0 if none fits. */
uint32_t debug_info_base_type(const struct debug_info *debug, unsigned encoding, unsigned size);

/* Gives an entry of the shadow its code, from link-time ranges. Their order is kept. */
void debug_info_put_ranges(struct debug_info *debug, struct die *die, const struct ranges *ranges);

/* Opens a function that hides the one inside it from breakpoints and expressions. */
void debug_info_open_cover(struct debug_info *debug, const struct ranges *ranges);

static inline void end_entry(struct debug_info *debug, struct die *die)
{
    jitsym__die_end(die, &debug->abbreviations);
}

static inline void die_flag(struct die *die, uint16_t name)
{
    die_attribute(die, name, DW_FORM_flag_present);
}

#endif
