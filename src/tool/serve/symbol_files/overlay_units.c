/* Hides the functions and variables of other parts, unit by unit. */
#include "tool/serve/symbol_files/dwarf_patches.h"

#include "tool/common/tool.h"

#include <dwarf.h>

enum {
    DEEPEST_NESTING = 200
};

static const char *symbol_name_of(Dwarf_Die *entry)
{
    static const int attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute name;
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (dwarf_attr_integrate(entry, attributes[i], &name))
            return dwarf_formstring(&name);
    }
    return NULL;
}

static struct piece piece_of(Dwarf_Die *entry, struct range range)
{
    struct piece piece = {.range = range,
                          .name = symbol_name_of(entry),
                          .unit = dwarf_dieoffset(entry) - dwarf_cuoffset(entry),
                          .entry = dwarf_dieoffset(entry)};
    dwarf_decl_line(entry, &piece.line);
    return piece;
}

static void list_ranges(Dwarf_Die *entry, piece_vector *pieces)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        if (start < end)
            append(pieces, piece_of(entry, (struct range){start, end}));
    }
}

/* One without a fixed address, such as a thread's own, counts as resident at the highest. */
static void list_variable(Dwarf_Die *entry, piece_vector *pieces)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(entry, DW_AT_location, &location))
        return;
    Dwarf_Addr address = UINT64_MAX;
    if (dwarf_getlocation(&location, &operations, &count) == 0 && count == 1) {
        if (operations->atom == DW_OP_addr)
            address = operations->number;
        else if (operations->atom == DW_OP_addrx &&
                 dwarf_getlocation_attr(&location, operations, &indexed) == 0)
            dwarf_formaddr(&indexed, &address);
    }
    append(pieces, piece_of(entry, (struct range){address, address}));
}

/* A function's own static variables come and go with it. NOLINTNEXTLINE(misc-no-recursion) */
static void list_pieces(Dwarf_Die *parent, bool is_in_function, int depth, piece_vector *pieces)
{
    Dwarf_Die entry;
    for (int status = depth < DEEPEST_NESTING ? dwarf_child(parent, &entry) : 1; status == 0;
         status = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram)
            list_ranges(&entry, pieces);
        else if (tag == DW_TAG_variable && !is_in_function)
            list_variable(&entry, pieces);
        list_pieces(&entry, is_in_function || tag == DW_TAG_subprogram, depth + 1, pieces);
    }
}

static bool is_code(const struct piece *piece)
{
    return piece->range.start < piece->range.end;
}

/* The unit's own ranges stand in for functions that it does not describe, as in assembly. */
static void list_other_code(struct patched_unit *unit, piece_vector *pieces)
{
    struct ranges described = {0};
    FOR_EACH (piece, pieces) {
        if (is_code(piece))
            jitsym__ranges_add(&described, piece->range.start, piece->range.end);
    }
    require_memory(jitsym__ranges_finish(&described) == 0);
    piece_vector whole = {0};
    list_ranges(&unit->root, &whole);
    FOR_EACH (piece, &whole) {
        struct range range = piece->range;
        piece->part = overlay_part_of_code(unit->copy, range);
        if (piece->part == PART_RESIDENT ||
            !jitsym__ranges_overlap(&described, range.start, range.end - range.start))
            append(pieces, *piece);
    }
    vector_free(&whole);
    vector_free(&described);
}

/* The entry keeps those of these pieces that are the wanted part's code. Returns their number. */
static size_t keep_own_code(struct patched_unit *unit, Dwarf_Die *entry, const struct piece *pieces,
                            size_t count)
{
    range_vector own = {0};
    bool has_other_code = false;
    for (size_t i = 0; i < count; i++) {
        if (is_code(&pieces[i]) && pieces[i].part == unit->copy->wanted)
            append(&own, pieces[i].range);
        else
            has_other_code |= is_code(&pieces[i]);
    }
    if (has_other_code)
        patch_ranges(unit, entry, &own);
    size_t own_count = own.count;
    vector_free(&own);
    return own_count;
}

/*
 * An overlay keeps its unit's static variables that lie in resident memory. If gdb missed one in
 * the unit that it has stopped in, it would take a namesake from any other.
 */
static bool keeps_variable(const struct patched_unit *unit, Dwarf_Die *entry, int part,
                           bool has_own_code)
{
    return part == unit->copy->wanted || (part == PART_RESIDENT && has_own_code &&
                                          !dwarf_hasattr_integrate(entry, DW_AT_external));
}

static void hide_entries(struct patched_unit *unit, const piece_vector *pieces)
{
    bool has_own_code = keep_own_code(unit, &unit->root, pieces->items, pieces->count);
    for (size_t first = 0, end = 0; first < pieces->count; first = end) {
        const struct piece *piece = &pieces->items[first];
        while (end < pieces->count && pieces->items[end].entry == piece->entry)
            end++;
        Dwarf_Die entry;
        if (piece->entry == dwarf_dieoffset(&unit->root) ||
            !dwarf_offdie(dwarf_cu_getdwarf(unit->root.cu), piece->entry, &entry))
            continue;
        if (is_code(piece))
            keep_own_code(unit, &entry, piece, end - first);
        else if (!keeps_variable(unit, &entry, piece->part, has_own_code))
            patch_hide_entry(unit, &entry);
    }
}

static void hide_in_unit(struct patched_unit *unit, bool may_hide_all)
{
    struct overlay_copy *copy = unit->copy;
    piece_vector pieces = {0};
    list_pieces(&unit->root, false, 0, &pieces);
    overlay_assign_parts(copy, &pieces, dwarf_diename(&unit->root));
    list_other_code(unit, &pieces);
    size_t own_count = 0;
    FOR_EACH (piece, &pieces) {
        own_count += piece->part == copy->wanted;
        if (is_code(piece) && piece->part != PART_RESIDENT)
            append(&copy->functions, *piece);
    }
    /* The entries of a split unit are in another file, so it is shown whole or not at all. */
    bool is_split = dwarf_hasattr(&unit->root, DW_AT_dwo_name) ||
                    dwarf_hasattr(&unit->root, DW_AT_GNU_dwo_name);
    Dwarf_Attribute table;
    Dwarf_Word offset;
    if ((is_split && own_count < pieces.count) ||
        (may_hide_all && !own_count && copy->wanted != PART_RESIDENT)) {
        patch_hide_unit(unit);
    } else {
        hide_entries(unit, &pieces);
        if (dwarf_formudata(dwarf_attr(&unit->root, DW_AT_stmt_list, &table), &offset) == 0)
            overlay_hide_lines(copy, offset, &pieces);
    }
    vector_free(&pieces);
}

void overlay_hide_units(struct overlay_copy *copy)
{
    Dwarf *dwarf =
        copy->info.number ? dwarf_begin_elf(copy->draft.original, DWARF_C_READ, NULL) : NULL;
    VECTOR(struct patched_unit) units = {0};
    struct patched_unit unit = {.copy = copy};
    bool are_independent = true;
    size_t header_size;
    for (Dwarf_Off at = 0, next;
         dwarf && dwarf_next_unit(dwarf, at, &next, &header_size, &unit.version, NULL,
                                  &unit.address_size, &unit.offset_size, NULL, NULL) == 0;
         at = next) {
        if (!dwarf_offdie(dwarf, at + header_size, &unit.root))
            continue;
        are_independent = are_independent && !unit_refers_to_others(&unit.root);
        int tag = dwarf_tag(&unit.root);
        if (tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit)
            append(&units, unit);
    }
    FOR_EACH (each, &units)
        hide_in_unit(each, are_independent);
    vector_free(&units);
    dwarf_end(dwarf);
}
