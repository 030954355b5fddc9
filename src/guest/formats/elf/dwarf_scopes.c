#include "guest/formats/elf/dwarf_decoder.h"

#include "guest/formats/elf/dwarf_lines.h"
#include "util/bounds.h"

enum {
    NO_INSTANCE = -1
};

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name, Dwarf_Word otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value
                                                                                     : otherwise;
}

static const char *name_attribute(const struct decoder *decoder, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    if (!dwarf_attr_integrate(die, attribute, &found))
        return NULL;
    const char *name = dwarf_formstring(&found);
    if (!name)
        note_libdw_loss(decoder->loss, "the name of a function cannot be read");
    if (!name || !*name || strlen(name) > LIMIT_NAME_LENGTH)
        return NULL;
    if (!decoder->is_split)
        return name;
    /* It lies in a .dwo or .dwp file, which is unmapped at the end of the load. */
    string_vector *owned = &decoder->unit->names;
    char *copy = vector_reserve(owned, 1) ? strdup(name) : NULL;
    owned->failed |= !copy;
    if (copy)
        owned->items[owned->count++] = copy;
    return copy;
}

static struct instance named_instance(struct decoder *decoder, Dwarf_Die *die)
{
    const char *linkage = name_attribute(decoder, die, DW_AT_linkage_name);
    if (!linkage)
        linkage = name_attribute(decoder, die, DW_AT_MIPS_linkage_name);
    const char *name = decoder->unit->has_scoped_names
                           ? jitsym__dwarf_names_qualified(&decoder->names, die)
                           : NULL;
    if (!name)
        name = name_attribute(decoder, die, DW_AT_name);

    struct instance instance = {.source_name = name ? name : linkage};
    instance.name.symbol = linkage && is_mangled(linkage) ? linkage : name;
    /* gdb goes by a Rust function's path, where it would demangle another's linkage name. */
    instance.source_linkage = decoder->language == DW_LANG_Rust ? name : linkage;
    return instance;
}

/* Returns the first range, which is empty if there is none. `ranges` may be NULL. */
static struct range add_ranges(struct decoder *decoder, Dwarf_Die *die, struct nesting *ranges,
                               uint32_t owner)
{
    struct nesting *blocks = &decoder->facts.blocks;
    const uint32_t block = blocks->count;
    struct range first = {0};
    struct range range;
    Dwarf_Addr base;
    ptrdiff_t at = 0;
    while ((at = next_code_range(decoder->module, die, at, &base, &range.start, &range.end)) > 0) {
        if (range.start >= range.end)
            continue;
        if (!first.end)
            first = range;
        vector_push(blocks, (struct nested_range){range.start, range.end, block, 0});
        if (ranges)
            vector_push(ranges, (struct nested_range){range.start, range.end, owner, 0});
    }
    if (at < 0)
        note_libdw_loss(decoder->loss, "the addresses of a function cannot be read");
    return first;
}

/* Returns its index, or NO_INSTANCE if it is left out. */
static ptrdiff_t add_instance(struct decoder *decoder, Dwarf_Die *die, struct instance instance)
{
    struct unit *unit = decoder->unit;
    if (!instance.name.symbol || instance.depth > LIMIT_INLINE_DEPTH ||
        !vector_reserve(&unit->instances, 1))
        return NO_INSTANCE;
    struct range first = add_ranges(decoder, die, &unit->ranges, unit->instances.count);
    if (!first.end)
        return NO_INSTANCE;
    instance.entry_point = first.start;
    instance.first_range_end = first.end;
    vector_push(&unit->instances, instance);
    return (ptrdiff_t)unit->instances.count - 1;
}

static ptrdiff_t add_call(struct decoder *decoder, Dwarf_Die *die, ptrdiff_t caller)
{
    struct instance call = named_instance(decoder, die);
    call.depth = 1;
    if (caller != NO_INSTANCE) {
        const struct instance *around = &decoder->unit->instances.items[caller];
        call.caller = decoder->unit->instances.count - caller;
        call.depth += around->depth;
        call.function = around->depth && !around->function ? 0 : call.caller + around->function;
    }
    call.file = jitsym__dwarf_lines_path(decoder, number_attribute(die, DW_AT_call_file, SIZE_MAX));
    call.line = number_attribute(die, DW_AT_call_line, 0);
    return add_instance(decoder, die, call);
}

/* Returns whether the linker kept it. */
static bool add_function(struct decoder *decoder, Dwarf_Die *die, ptrdiff_t *index)
{
    struct source_function function = {0};
    Dwarf_Addr base;
    if (next_code_range(decoder->module, die, 0, &base, &function.start, &function.end) <= 0)
        return true;
    function.is_live =
        jitsym__discarded_is_live_range(decoder->module, function.start, function.end);
    function.file =
        jitsym__dwarf_lines_path(decoder, number_attribute(die, DW_AT_decl_file, SIZE_MAX));
    dwarf_decl_line(die, &function.line);
    jitsym__discarded_add_function(&decoder->functions, function);
    if (!function.is_live)
        return false;

    /* A declaration in another unit numbers its files in its own way. */
    Dwarf_Attribute file;
    struct instance instance = named_instance(decoder, die);
    if (dwarf_attr_integrate(die, DW_AT_decl_file, &file) && file.cu == die->cu) {
        instance.file = function.file;
        instance.line = function.line;
    }
    *index = add_instance(decoder, die, instance);
    return true;
}

static bool declares_name(Dwarf_Die *block)
{
    Dwarf_Die child;
    for (int status = dwarf_child(block, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (!is_lexical_block(tag) && tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
            return true;
    }
    return false;
}

/* gdb takes no notice of one that is empty. */
static void add_lexical_block(struct decoder *decoder, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (declares_name(die) ||
        (dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin) &&
         declares_name(&origin)))
        add_ranges(decoder, die, NULL, 0);
}

static bool has_location_list(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    unsigned form = dwarf_whatform(dwarf_attr(die, DW_AT_location, &attribute));
    return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4;
}

/* Whether the children can hold code. *around becomes the instance that they are in. */
static bool enter(struct decoder *decoder, Dwarf_Die *die, ptrdiff_t *around)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_inlined_subroutine) {
        *around = add_call(decoder, die, *around);
        return *around != NO_INSTANCE;
    }
    if (tag == DW_TAG_subprogram) {
        *around = NO_INSTANCE;
        return !dwarf_hasattr(die, DW_AT_declaration) && add_function(decoder, die, around);
    }
    if (is_lexical_block(tag))
        add_lexical_block(decoder, die);
    if (!decoder->has_location_lists && (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter))
        decoder->has_location_lists = has_location_list(die);
    return is_lexical_block(tag) || is_named_scope(tag) || tag == DW_TAG_module;
}

void jitsym__dwarf_scopes_read(struct decoder *decoder, Dwarf_Die *unit)
{
    ptrdiff_t instances[DEEPEST_DIE] = {NO_INSTANCE}; /* that the children are in, by depth */
    struct dwarf_walk walk;
    walk_begin(&walk, unit);
    bool descends = true;
    for (Dwarf_Die *die; (die = walk_next(&walk, descends));) {
        instances[walk.depth] = instances[walk.depth - 1];
        descends = enter(decoder, die, &instances[walk.depth]);
    }
    if (walk.is_damaged)
        note_libdw_loss(decoder->loss, "the entries of a compilation unit cannot be read");
}
