#include "tool/shadow/attributes.h"

#include "tool/shadow/locations.h"

static bool is_left_out(unsigned name)
{
    switch (name) {
    case DW_AT_sibling:
    case DW_AT_high_pc:
    case DW_AT_ranges:
    case DW_AT_entry_pc:
    case DW_AT_start_scope:
    case DW_AT_stmt_list:
    case DW_AT_macro_info:
    case DW_AT_GNU_macros:
    case DW_AT_GNU_locviews:
    case DW_AT_GNU_entry_view:
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
    case DW_AT_GNU_dwo_id:
    case DW_AT_main_subprogram: /* `start` is to stop in the emulator's */
    case DW_AT_data_location:   /* it aborts gdb 13, and misleads later ones */
    case DW_AT_static_link:
        return true;
    default:
        return false;
    }
}

static enum expression_use use_of(unsigned name)
{
    switch (name) {
    case DW_AT_location:
    case DW_AT_string_length:
        return USE_LOCATION;
    case DW_AT_data_member_location:
    case DW_AT_vtable_elem_location:
    case DW_AT_use_location:
        return USE_MEMBER;
    case DW_AT_call_target:
    case DW_AT_GNU_call_site_target:
        return USE_CODE_ADDRESS;
    default:
        return USE_VALUE;
    }
}

static void put_block(struct debug_info *debug, struct die *die, Dwarf_Attribute *attribute,
                      const Dwarf_Block *block)
{
    unsigned name = dwarf_whatattr(attribute);
    if (name != DW_AT_const_value && name != DW_AT_discr_list) {
        locations_put(debug, die, attribute, use_of(name));
        return;
    }
    put_uleb(die_attribute(die, name, DW_FORM_block), block->length);
    put_bytes(die->out, block->data, block->length);
}

/* The form says whether gdb extends a constant's sign, so it is kept. */
static void put_constant(struct die *die, Dwarf_Attribute *attribute)
{
    static const uint8_t sizes[] = {
        [DW_FORM_data1] = 1, [DW_FORM_data2] = 2, [DW_FORM_data4] = 4, [DW_FORM_data8] = 8};
    unsigned name = dwarf_whatattr(attribute);
    unsigned form = dwarf_whatform(attribute);
    Dwarf_Word value;
    if (dwarf_formudata(attribute, &value) != 0)
        return;
    if (name == DW_AT_decl_file || name == DW_AT_call_file)
        die_number(die, name, value + 1);
    else if (form < COUNT_OF(sizes) && sizes[form])
        put_bytes(die_attribute(die, name, form), &value, sizes[form]);
    else if (form == DW_FORM_udata)
        die_number(die, name, value);
    else if (form == DW_FORM_sdata || form == DW_FORM_implicit_const)
        put_sleb(die_attribute(die, name, DW_FORM_sdata), (int64_t)value);
}

void attributes_put(struct debug_info *debug, struct die *die, Dwarf_Attribute *attribute)
{
    unsigned name = dwarf_whatattr(attribute);
    const char *text;
    Dwarf_Die target;
    Dwarf_Addr address;
    Dwarf_Block block;
    bool flag;
    if (is_left_out(name) || name > DW_AT_hi_user)
        return;
    if (name == DW_AT_location || name == DW_AT_frame_base)
        locations_put(debug, die, attribute, use_of(name));
    else if ((text = dwarf_formstring(attribute)))
        die_string(die, name, text);
    else if (dwarf_formref_die(attribute, &target))
        die_far_reference(die, name, debug_info_offset_of(debug, &target));
    else if (dwarf_formflag(attribute, &flag) == 0)
        put_u8(die_attribute(die, name, DW_FORM_flag), flag);
    else if (dwarf_formaddr(attribute, &address) == 0)
        die_address(die, name, in_shadow(debug->shadow, address));
    else if (dwarf_formblock(attribute, &block) == 0)
        put_block(debug, die, attribute, &block);
    else
        put_constant(die, attribute);
}
