#include "tool/shadow/symbol_units.h"

#include "tool/shadow/register_variables.h"

typedef VECTOR(struct named_address) function_vector;

/* Of several names for one address, gdb shows the last in the string table. */
static int by_address(const void *a, const void *b)
{
    const struct named_address *first = a;
    const struct named_address *second = b;
    int order = compare_u64(first->address, second->address);
    return order ? order : compare_u64((uintptr_t)first->name, (uintptr_t)second->name);
}

static void list_undescribed(const struct debug_info *debug, function_vector *functions)
{
    function_vector all = {0};
    require_memory(
        vector_splice(&all, 0, 0, debug->shadow->names.items, debug->shadow->names.count));
    vector_sort(&all, by_address);
    FOR_EACH (symbol, &debug->shadow->module.symbols) {
        struct named_address function = {symbol->name.symbol, symbol->start,
                                         .size = symbol->end - symbol->start};
        const struct named_address key = {(const char *)UINTPTR_MAX, .address = symbol->start};
        const struct named_address *last = vector_last_not_above(&all, &key, by_address);
        if (last && last->address == symbol->start)
            function.name = last->name;
        if (function.size &&
            !jitsym__ranges_overlap(&debug->described, function.address, function.size))
            append(functions, function);
    }
    vector_free(&all);
}

/* It is hidden, since gdb would read its code to place a breakpoint, and there is none. */
static void put_function(struct debug_info *debug, const struct named_address *function)
{
    struct range range = {function->address, function->address + function->size};
    const struct ranges code = {.items = &range, .count = 1};
    debug_info_open_cover(debug, &code);
    struct die die;
    die_begin(&die, &debug->info, DW_TAG_subprogram, false);
    die_string(&die, DW_AT_name, function->name);
    if (is_mangled(function->name))
        die_string(&die, DW_AT_linkage_name, function->name);
    debug_info_put_ranges(debug, &die, &code);
    end_entry(debug, &die);
    die_end_children(&debug->info);
}

static void put_unit(struct debug_info *debug, const function_vector *functions, bool is_cxx)
{
    struct ranges code = {0};
    FOR_EACH (function, functions) {
        if (is_mangled(function->name) == is_cxx)
            jitsym__ranges_add(&code, function->address, function->address + function->size);
    }
    require_memory(jitsym__ranges_finish(&code) == 0);

    debug_info_begin_unit(debug);
    struct die die;
    die_begin(&die, &debug->info, DW_TAG_compile_unit, true);
    die_string(&die, DW_AT_name, "guest-symbols");
    die_byte(&die, DW_AT_language, is_cxx ? DW_LANG_C_plus_plus : DW_LANG_C99);
    debug_info_put_ranges(debug, &die, &code);
    end_entry(debug, &die);
    debug_info_put_base_types(debug);
    register_variables_put(debug, false);
    if (!is_cxx)
        register_variables_put(debug, true);
    FOR_EACH (function, functions) {
        if (is_mangled(function->name) == is_cxx)
            put_function(debug, function);
    }
    debug_info_end_unit(debug);
    vector_free(&code);
}

void symbol_units_put(struct debug_info *debug)
{
    function_vector functions = {0};
    list_undescribed(debug, &functions);
    put_unit(debug, &functions, false);
    put_unit(debug, &functions, true);
    vector_free(&functions);
}
