#include "tool/serve/symbol_files/dwarf_patches.h"

#include <dwarf.h>

#include "elf/encoding.h"
#include "tool/common/tool.h"

enum {
    LEB128_MORE = 0x80,
    LEB128_BITS = 7
};

/* Where the copy has what libdw has at that place within the entry. */
static unsigned char *place_in_copy(const struct patched_unit *unit, Dwarf_Die *entry,
                                    const void *original)
{
    ptrdiff_t distance = (const unsigned char *)original - (const unsigned char *)entry->addr;
    return unit->copy->info.bytes.data + dwarf_dieoffset(entry) + distance;
}

static void store_padded_uleb(unsigned char *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= LEB128_BITS)
        at[i] = (value & (LEB128_MORE - 1)) | (i + 1 < size ? LEB128_MORE : 0);
}

static void empty_single_range(struct patched_unit *unit, Dwarf_Die *entry)
{
    Dwarf_Attribute high;
    Dwarf_Addr low;
    Dwarf_Word readable;
    if (!dwarf_attr(entry, DW_AT_high_pc, &high) || dwarf_lowpc(entry, &low) != 0 ||
        dwarf_highpc(entry, &readable) != 0)
        return;
    unsigned char *at = place_in_copy(unit, entry, high.valp);
    size_t size = 1;
    switch (high.form) {
    case DW_FORM_addr:
        draft_store_number(&unit->copy->draft, at, low, unit->address_size);
        break;
    case DW_FORM_udata:
        while (at[size - 1] & LEB128_MORE)
            size++;
        store_padded_uleb(at, 0, size);
        break;
    case DW_FORM_data1:
        *at = 0;
        break;
    case DW_FORM_data2:
        store_u16(at, 0);
        break;
    case DW_FORM_data4:
        store_u32(at, 0);
        break;
    case DW_FORM_data8:
        store_u64(at, 0);
        break;
    default:
        patch_hide_entry(unit, entry);
    }
}

/* Returns the new list's offset in its section. */
static uint64_t put_range_list(struct patched_unit *unit, const range_vector *ranges)
{
    struct overlay_copy *copy = unit->copy;
    bool is_old = unit->version < 5;
    struct buffer *out = is_old ? &copy->ranges.bytes : &copy->range_lists.bytes;
    uint64_t offset = out->size;
    if (is_old) { /* The base address becomes 0. */
        draft_put_number(&copy->draft, out, UINT64_MAX, unit->address_size);
        put_zeros(out, unit->address_size);
    }
    FOR_EACH (range, ranges) {
        if (!is_old)
            put_u8(out, DW_RLE_start_end);
        draft_put_number(&copy->draft, out, range->start, unit->address_size);
        draft_put_number(&copy->draft, out, range->end, unit->address_size);
    }
    put_zeros(out, is_old ? 2 * (size_t)unit->address_size : 1); /* the end of the list */
    return offset;
}

void patch_ranges(struct patched_unit *unit, Dwarf_Die *entry, const range_vector *ranges)
{
    struct overlay_copy *copy = unit->copy;
    Dwarf_Attribute list, table;
    if (!dwarf_attr(entry, DW_AT_ranges, &list)) {
        if (!ranges->count)
            empty_single_range(unit, entry);
        return;
    }
    struct cursor value = overlay_cursor(copy, &copy->info.bytes);
    unsigned char *at = place_in_copy(unit, entry, list.valp);
    value.at = at;
    uint64_t offset = put_range_list(unit, ranges);
    if (list.form != DW_FORM_rnglistx) {
        if (take_bytes(&value, unit->offset_size))
            draft_store_number(&copy->draft, at, offset, unit->offset_size);
        return;
    }
    /* The attribute is an index into the unit's table of offsets. */
    Dwarf_Word base;
    if (dwarf_formudata(dwarf_attr(&unit->root, DW_AT_rnglists_base, &table), &base) != 0)
        return;
    uint64_t slot = base + take_leb128(&value, false) * unit->offset_size;
    if (slot < offset && offset - slot >= unit->offset_size)
        draft_store_number(&copy->draft, copy->range_lists.bytes.data + slot, offset - base,
                           unit->offset_size);
}

/* Steps through a unit's abbreviations. The offset starts at 0, and ends at the table's size. */
static Dwarf_Abbrev *next_abbreviation(Dwarf_Die *root, size_t *offset)
{
    size_t length;
    Dwarf_Abbrev *abbreviation = dwarf_getabbrev(root, *offset, &length);
    if (!abbreviation || abbreviation == DWARF_END_ABBREV)
        return NULL;
    *offset += length;
    return abbreviation;
}

/* Units may share a table, so this one gets a copy of it, with one more abbreviation. */
static void add_filler_abbreviation(struct patched_unit *unit)
{
    struct overlay_copy *copy = unit->copy;
    size_t size = 0;
    for (Dwarf_Abbrev *each; (each = next_abbreviation(&unit->root, &size));) {
        if (dwarf_getabbrevcode(each) >= unit->filler_code)
            unit->filler_code = (uint64_t)dwarf_getabbrevcode(each) + 1;
    }
    Dwarf_Die root;
    Dwarf_Off start = 0;
    dwarf_cu_die(unit->root.cu, &root, NULL, &start, NULL, NULL, NULL, NULL);
    struct buffer *out = &copy->abbreviations.bytes;
    size_t offset = out->size;
    require_memory(buffer_reserve(out, size));
    put_bytes(out, out->data + start, size);
    put_uleb(out, unit->filler_code);
    put_uleb(out, DW_TAG_dwarf_procedure);
    put_u8(out, DW_CHILDREN_no);
    put_uleb(out, DW_AT_description);
    put_uleb(out, DW_FORM_block);
    put_zeros(out, 3); /* the end of the attributes, and of the table */

    size_t length_size = unit->offset_size == 8 ? 12 : 4;
    size_t field = dwarf_dieoffset(&root) - dwarf_cuoffset(&root) + length_size +
                   (unit->version < 5 ? 2 : 4); /* after version, unit_type and address_size */
    draft_store_number(&copy->draft, copy->info.bytes.data + field, offset, unit->offset_size);
}

/* The filler's one attribute is a block of bytes, which takes up the rest of the entry's room. */
void patch_hide_entry(struct patched_unit *unit, Dwarf_Die *entry)
{
    Dwarf_Die next = {0};
    if (dwarf_siblingof(entry, &next) < 0 || !next.addr)
        return;
    if (!unit->filler_code)
        add_filler_abbreviation(unit);
    unsigned char start[2 * LEB128_MAX_SIZE];
    size_t room = (unsigned char *)next.addr - (unsigned char *)entry->addr;
    size_t code_size = store_uleb(start, unit->filler_code) - start;
    size_t length_size = store_uleb(start + code_size, room) - start - code_size;
    if (code_size + length_size > room)
        return;
    store_padded_uleb(start + code_size, room - code_size - length_size, length_size);
    memcpy(place_in_copy(unit, entry, entry->addr), start, code_size + length_size);
}

/* gdb skips a unit that begins with the null entry, as incremental linking leaves them. */
void patch_hide_unit(struct patched_unit *unit)
{
    *place_in_copy(unit, &unit->root, unit->root.addr) = 0;
}

bool unit_refers_to_others(Dwarf_Die *root)
{
    size_t offset = 0;
    for (Dwarf_Abbrev *each; (each = next_abbreviation(root, &offset));) {
        unsigned form;
        for (size_t i = 0; dwarf_getabbrevattr(each, i, NULL, &form, NULL) == 0; i++) {
            if (form == DW_FORM_ref_addr)
                return true;
        }
    }
    return false;
}
