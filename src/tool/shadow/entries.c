#include "tool/shadow/entries.h"

#include "guest/formats/elf/discarded.h"
#include "guest/formats/elf/dwarf_walk.h"
#include "tool/shadow/attributes.h"
#include "tool/shadow/guest.h"
#include "tool/shadow/lines.h"
#include "tool/shadow/locations.h"

enum {
    OWN_ATTRIBUTES = 4 /* the most that we add to an entry */
};

/* An entry that is being copied. */
struct copy {
    struct debug_info *debug;
    Dwarf_Die *source;
    int tag;
    struct die die;
    size_t attribute_count;
    bool has_code, is_host_pointer, is_covered;
    struct ranges code;
    /* Entries of our own that were written for this one; 0: none. */
    uint32_t pointer_type, callee;
};

static void read_code(struct copy *copy, Dwarf_Die *source)
{
    const struct module *module = &copy->debug->shadow->module;
    copy->has_code = dwarf_hasattr(source, DW_AT_high_pc) || dwarf_hasattr(source, DW_AT_ranges);
    Dwarf_Addr base;
    struct range range;
    for (ptrdiff_t next = 0;
         copy->has_code &&
         (next = dwarf_ranges(source, next, &base, &range.start, &range.end)) > 0;) {
        if (range.start < range.end &&
            jitsym__discarded_is_live_range(module, range.start, range.end))
            append(&copy->code, range);
    }
}

static bool refers_to(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

static bool is_pointer(int tag)
{
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

/*
 * A 32-bit guest's pointer needs a wider type for a host address. gdb has one pointer type for each
 * target, so this one's target is made distinct by a qualifier that no program gives it.
 */
static uint32_t put_wide_pointer(struct debug_info *debug, Dwarf_Die *pointer)
{
    struct die die;
    Dwarf_Die target;
    uint32_t qualified = debug->info.size;
    die_begin(&die, &debug->info, DW_TAG_restrict_type, false);
    if (refers_to(pointer, DW_AT_type, &target))
        die_far_reference(&die, DW_AT_type, debug_info_offset_of(debug, &target));
    end_entry(debug, &die);

    uint32_t offset = debug->info.size;
    die_begin(&die, &debug->info, dwarf_tag(pointer), false);
    die_far_reference(&die, DW_AT_type, qualified);
    end_entry(debug, &die);
    return offset;
}

/* Where guest memory has a base, pointer variables show host addresses, which gdb can follow. */
static void prepare_variable(struct copy *copy)
{
    Dwarf_Die type;
    copy->is_host_pointer = copy->debug->shadow->memory &&
                            refers_to(copy->source, DW_AT_type, &type) &&
                            dwarf_peel_type(&type, &type) == 0 && is_pointer(dwarf_tag(&type));
    if (copy->is_host_pointer && copy->debug->shadow->abi->word_size < 8)
        copy->pointer_type = put_wide_pointer(copy->debug, &type);
}

static unsigned callee_attribute(const struct copy *copy)
{
    return copy->tag == DW_TAG_call_site ? DW_AT_call_origin : DW_AT_abstract_origin;
}

/* gdb would look a declared callee up by its name, and find a block. So it gets an address. */
static void prepare_call_site(struct copy *copy)
{
    Dwarf_Die callee;
    Dwarf_Attribute attribute;
    if (!refers_to(copy->source, callee_attribute(copy), &callee) ||
        !dwarf_hasattr(&callee, DW_AT_declaration))
        return;
    const char *name = dwarf_formstring(dwarf_attr(&callee, DW_AT_linkage_name, &attribute));
    name = name ? name : dwarf_diename(&callee);
    const struct named_address *symbol = name ? guest_find_name(copy->debug->shadow, name) : NULL;
    struct range entry = {symbol ? symbol->address : 0, symbol ? symbol->address + 1 : 0};
    copy->callee = copy->debug->info.size;
    struct die die;
    die_begin(&die, &copy->debug->info, DW_TAG_dwarf_procedure, false);
    debug_info_put_ranges(copy->debug, &die,
                          &(struct ranges){.items = &entry, .count = symbol != NULL});
    end_entry(copy->debug, &die);
}

/* Returns whether it has opened a cover. */
static bool prepare_function(struct copy *copy)
{
    struct debug_info *debug = copy->debug;
    uint64_t entry = copy->code.items->start;
    append(&debug->function_entries, entry);
    for (size_t i = 0; debug->is_first_pass && i < copy->code.count; i++)
        jitsym__ranges_add(&debug->described, copy->code.items[i].start, copy->code.items[i].end);

    /* gdb calls `malloc` to evaluate expressions, and must find the host's. */
    const struct symbol *symbol = jitsym__symbols_find(&debug->shadow->module.symbols, entry);
    bool is_hidden = (symbol && symbol->shadows_host) || !lines_has_row_at(debug, entry);
    if (is_hidden)
        debug_info_open_cover(debug, &copy->code);
    return is_hidden;
}

/* On x86-64, gdb takes a type of this name for one of 80 bits. */
static const char *name_on_host(const struct copy *copy, const char *name)
{
    if (!name || !copy->debug->shadow->abi->has_quad_long_double)
        return NULL;
    if (strcmp(name, "long double") == 0)
        return "_Float128";
    return strcmp(name, "complex long double") == 0 ? "complex _Float128" : NULL;
}

static bool is_replaced(const struct copy *copy, unsigned name)
{
    return (name == DW_AT_low_pc && copy->has_code) || (name == DW_AT_type && copy->pointer_type) ||
           (name == callee_attribute(copy) && copy->callee) ||
           (name == DW_AT_calling_convention && copy->tag == DW_TAG_subprogram) ||
           (name == DW_AT_byte_size && is_pointer(copy->tag)) ||
           (name == DW_AT_external && copy->is_covered);
}

static void put_constant_pointer(struct copy *copy, Dwarf_Attribute *attribute)
{
    Dwarf_Word address;
    if (dwarf_formudata(attribute, &address) == 0)
        die_number(&copy->die, DW_AT_const_value,
                   address ? address + copy->debug->shadow->memory : 0);
}

static int copy_attribute(Dwarf_Attribute *attribute, void *data)
{
    struct copy *copy = data;
    unsigned name = dwarf_whatattr(attribute);
    bool is_argument =
        copy->tag == DW_TAG_call_site_parameter || copy->tag == DW_TAG_GNU_call_site_parameter;
    const char *renamed = name == DW_AT_name && copy->tag == DW_TAG_base_type
                              ? name_on_host(copy, dwarf_formstring(attribute))
                              : NULL;
    if (renamed)
        die_string(&copy->die, name, renamed);
    else if (name == DW_AT_location && (is_argument || copy->is_host_pointer))
        locations_put(copy->debug, &copy->die, attribute,
                      is_argument ? USE_REGISTER_KEY : USE_HOST_POINTER);
    else if (name == DW_AT_const_value && copy->is_host_pointer)
        put_constant_pointer(copy, attribute);
    else if (!is_replaced(copy, name))
        attributes_put(copy->debug, &copy->die, attribute);
    return ++copy->attribute_count + OWN_ATTRIBUTES < MOST_ATTRIBUTES ? DWARF_CB_OK
                                                                      : DWARF_CB_ABORT;
}

static void begin_copy(struct copy *copy, bool has_children)
{
    struct debug_info *debug = copy->debug;
    if (debug->is_first_pass)
        append(&debug->landings, (struct landing){(uintptr_t)copy->source->addr, debug->info.size});
    die_begin(&copy->die, &debug->info, copy->tag, has_children);
    dwarf_getattrs(copy->source, copy_attribute, copy, 0);
    if (copy->has_code)
        debug_info_put_ranges(debug, &copy->die, &copy->code);
    vector_free(&copy->code);
}

void entries_put_unit(struct debug_info *debug, Dwarf_Die *unit, uint16_t tag)
{
    struct copy copy = {debug, unit, .tag = tag};
    read_code(&copy, debug->line_unit);
    begin_copy(&copy, true);
    put_u32(die_attribute(&copy.die, DW_AT_stmt_list, DW_FORM_sec_offset), debug->lines.size);
    end_entry(debug, &copy.die);
}

/* Returns whether it has opened a cover too. */
static bool put_entry(struct debug_info *debug, Dwarf_Die *source, bool has_children)
{
    struct copy copy = {debug, source, .tag = dwarf_tag(source)};
    read_code(&copy, source);
    copy.is_covered = copy.tag == DW_TAG_subprogram && copy.code.count && prepare_function(&copy);
    if (copy.tag == DW_TAG_variable || copy.tag == DW_TAG_formal_parameter)
        prepare_variable(&copy);
    if (copy.tag == DW_TAG_call_site || copy.tag == DW_TAG_GNU_call_site)
        prepare_call_site(&copy);

    begin_copy(&copy, has_children);
    if (copy.pointer_type)
        die_far_reference(&copy.die, DW_AT_type, copy.pointer_type);
    if (copy.callee)
        die_far_reference(&copy.die, callee_attribute(&copy), copy.callee);
    if (is_pointer(copy.tag))
        die_byte(&copy.die, DW_AT_byte_size, debug->shadow->abi->word_size);
    if (copy.is_covered)
        put_u8(die_attribute(&copy.die, DW_AT_external, DW_FORM_flag), false);
    /* `print f()` would jump into the shadow. */
    if (copy.tag == DW_TAG_subprogram)
        die_byte(&copy.die, DW_AT_calling_convention, DW_CC_nocall);
    end_entry(debug, &copy.die);
    return copy.is_covered;
}

void entries_put_children(struct debug_info *debug, Dwarf_Die *parent, size_t depth)
{
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        bool has_children = dwarf_haschildren(&child) > 0 && depth < DEEPEST_DIE;
        bool is_covered = put_entry(debug, &child, has_children);
        if (has_children) {
            entries_put_children(debug, &child, depth + 1);
            die_end_children(&debug->info);
        }
        if (is_covered)
            die_end_children(&debug->info);
    }
}
