#include "tool/shadow/debug_info.h"

#include "elf/functions.h"
#include "tool/shadow/entries.h"
#include "tool/shadow/lines.h"
#include "tool/shadow/register_variables.h"
#include "tool/shadow/symbol_units.h"

static const uint8_t encodings[TYPE_ENCODINGS] = {DW_ATE_signed, DW_ATE_float, DW_ATE_unsigned};

uint32_t debug_info_offset_of(const struct debug_info *debug, const Dwarf_Die *die)
{
    const struct landing *found =
        debug->is_first_pass ? NULL
                             : vector_last_at_or_below(&debug->landings, (uintptr_t)die->addr);
    return found && found->key == (uintptr_t)die->addr
               ? found->offset
               : debug->unit_start + debug->base_types[0][0];
}

uint32_t debug_info_base_type(const struct debug_info *debug, unsigned encoding, unsigned size)
{
    size_t row = 0;
    while (row + 1 < TYPE_ENCODINGS && encodings[row] != encoding)
        row++;
    for (size_t column = 0; column < TYPE_SIZES; column++) {
        if (size == 1U << column)
            return debug->base_types[row][column];
    }
    return 0;
}

void debug_info_put_ranges(struct debug_info *debug, struct die *die, const struct ranges *ranges)
{
    const struct shadow *shadow = debug->shadow;
    /* gdb passes over an entry whose range is empty, and its children too. */
    if (ranges->count <= 1) {
        die_address(die, DW_AT_low_pc, ranges->count ? in_shadow(shadow, ranges->items->start) : 0);
        die_number(die, DW_AT_high_pc,
                   ranges->count ? ranges->items->end - ranges->items->start : 0);
        return;
    }
    put_u32(die_attribute(die, DW_AT_ranges, DW_FORM_sec_offset), debug->ranges.size);
    put_u64(&debug->ranges, UINT64_MAX); /* the base address is 0 */
    put_u64(&debug->ranges, 0);
    FOR_EACH (range, ranges) {
        put_u64(&debug->ranges, in_shadow(shadow, range->start));
        put_u64(&debug->ranges, in_shadow(shadow, range->end));
    }
    put_zeros(&debug->ranges, 2 * sizeof(uint64_t));
}

void debug_info_open_cover(struct debug_info *debug, const struct ranges *ranges)
{
    struct die die;
    die_begin(&die, &debug->info, DW_TAG_subprogram, true);
    die_string(&die, DW_AT_name, COVER_FUNCTION);
    debug_info_put_ranges(debug, &die, ranges);
    end_entry(debug, &die);
}

void debug_info_begin_unit(struct debug_info *debug)
{
    debug->unit_start = debug->info.size;
    debug->function_entries.count = 0;
    put_u32(&debug->info, 0); /* length */
    put_u16(&debug->info, DWARF_VERSION);
    put_u32(&debug->info, 0); /* every unit shares the one table of abbreviations */
    put_u8(&debug->info, sizeof(uint64_t));
}

void debug_info_put_base_types(struct debug_info *debug)
{
    for (size_t row = 0; row < TYPE_ENCODINGS; row++) {
        for (size_t column = 0; column < TYPE_SIZES; column++) {
            unsigned size = 1U << column;
            if (encodings[row] == DW_ATE_float && size != sizeof(float) && size != sizeof(double))
                continue;
            debug->base_types[row][column] = debug->info.size - debug->unit_start;
            struct die die;
            die_begin(&die, &debug->info, DW_TAG_base_type, false);
            die_byte(&die, DW_AT_encoding, encodings[row]);
            die_byte(&die, DW_AT_byte_size, size);
            end_entry(debug, &die);
        }
    }
}

void debug_info_end_unit(struct debug_info *debug)
{
    die_end_children(&debug->info);
    end_length(&debug->info, debug->unit_start + sizeof(uint32_t));
}

/* A split unit has its entries in one place, and its code and lines in another. */
static void put_unit(struct debug_info *debug, Dwarf_Die *entries, Dwarf_Die *skeleton)
{
    debug_info_begin_unit(debug);
    debug->line_unit = skeleton;
    bool is_whole = dwarf_tag(entries) == DW_TAG_compile_unit;
    entries_put_unit(debug, entries, is_whole ? DW_TAG_compile_unit : DW_TAG_partial_unit);
    debug_info_put_base_types(debug);
    if (is_whole)
        register_variables_put(debug, false);
    entries_put_children(debug, entries, 1);
    debug_info_end_unit(debug);
    if (!debug->is_first_pass)
        lines_put_unit(debug, entries, is_whole);
}

static void put_units(struct debug_info *debug, Dwarf *dwarf)
{
    Dwarf_Die unit;
    Dwarf_Die split;
    uint8_t type;
    for (Dwarf_CU *cu = NULL;
         dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, &split) == 0;) {
        if (unit.addr)
            put_unit(debug, type == DW_UT_skeleton && split.addr ? &split : &unit, &unit);
    }
}

void debug_info_write(struct debug_info *debug)
{
    for (int pass = 0; pass < 2; pass++) {
        debug->is_first_pass = pass == 0;
        debug->info.size = debug->locations.size = debug->ranges.size = 0;
        put_units(debug, debug->shadow->dwarf);
        put_units(debug, debug->shadow->shared_dwarf);
        if (debug->is_first_pass)
            vector_sort(&debug->landings, compare_addresses);
    }
    require_memory(jitsym__ranges_finish(&debug->described) == 0);
    symbol_units_put(debug);
    if (debug->info.size > UINT32_MAX || debug->locations.size > UINT32_MAX)
        die(EXIT_BAD_INPUT, "the guest's debug info is past the limit of 4 GB");
}
