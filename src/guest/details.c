#include "guest/details.h"

#include "util/signature.h"

enum {
    MOST_ALIASES = 16
};

static uint32_t string_of(struct draft *draft, const char *prefix, const char *text, size_t length)
{
    char storage[256];
    struct buffer copy = BUFFER_IN(storage);
    put_bytes(&copy, text, length);
    put_u8(&copy, 0);
    if (copy.failed)
        draft_out_of_memory(draft);
    uint32_t string = jitsym__draft_detail_string(draft, prefix, (const char *)copy.data);
    buffer_free(&copy);
    return string;
}

static uint32_t list_aliases(struct draft *draft, const struct symbols *symbols, uint64_t start)
{
    char storage[256];
    struct buffer names = BUFFER_IN(storage);
    size_t end = vector_first_above(&symbols->aliases, &start, compare_addresses);
    for (size_t i = end;
         i-- && end - i <= MOST_ALIASES && symbols->aliases.items[i].start == start;) {
        put_text(&names, symbols->aliases.items[i].name);
        put_u8(&names, '\n');
    }
    if (names.failed)
        draft_out_of_memory(draft);
    uint32_t string = names.size ? string_of(draft, NULL, (const char *)names.data, names.size) : 0;
    buffer_free(&names);
    return string;
}

/* Without DWARF there is only the symbol, which a list may give in its demangled form. */
static void name_by_symbol(struct draft *draft, struct scope *scope, struct scope_detail *detail,
                           const struct place *place)
{
    const struct signature parts = jitsym__signature_split(place->name);
    bool is_mangled_for_gdb = is_mangled(place->symbol) || is_rust_symbol(place->symbol);
    if (!parts.is_cxx && !is_mangled_for_gdb)
        return;
    scope->flags |= SCOPE_CXX;
    detail->source_name = string_of(draft, NULL, parts.name, parts.name_length);
    detail->source_linkage =
        jitsym__draft_detail_string(draft, NULL, is_mangled_for_gdb ? place->symbol : parts.name);
}

static void name_by_dwarf(struct locator *locator, struct scope *scope, struct scope_detail *detail,
                          const struct instance *function)
{
    const char *prefix = locator->options->prefix;
    detail->source_name =
        jitsym__draft_detail_string(locator->draft, prefix, function->source_name);
    if (!prefix && function->source_linkage)
        detail->source_linkage =
            jitsym__draft_detail_string(locator->draft, NULL, function->source_linkage);
    detail->line = function->line;
    detail->call_file = locate_file(locator, function->file);
    scope->flags |= SCOPE_BEFORE_BODY;
}

void jitsym__details_add_stretch(struct locator *locator, const struct place *place)
{
    struct draft *draft = locator->draft;
    const char *prefix = locator->options->prefix;
    struct scope *scope = draft_scope(draft, 0);
    struct scope_detail *detail = place->function ? draft_detail(draft, 0) : NULL;
    if (!detail)
        return;
    const struct symbols *symbols = &place->module->symbols;
    const struct instance *function = function_of(place->instance);
    detail->symbol = place->function - symbols->items;
    /* In a C++ unit, gdb would add `(void)` to a stub that has no linkage name. */
    if (place->function->is_stub && !is_mangled(place->symbol))
        detail->source_name = detail->source_linkage =
            jitsym__draft_detail_string(draft, prefix, place->name);
    else if (function)
        name_by_dwarf(locator, scope, detail, function);
    else if (!prefix)
        name_by_symbol(draft, scope, detail, place);
    /* gdb ignores all from the parameters on, so `break fn` would stop in `fn(int)@plt` too. */
    if ((place->function->is_stub && is_mangled(place->symbol)) || place->function->local_entry)
        scope->flags |= SCOPE_BEFORE_BODY;
    if (!prefix && (function ? place->address <= function->body
                             : place->offset <= place->function->local_entry))
        detail->aliases = list_aliases(draft, symbols, place->function->start);
}

/* Of two lists of names, each of which may be empty. A line feed ends every name. */
static uint32_t joined_names(struct draft *draft, uint32_t list, uint32_t more, bool lacks_end)
{
    char storage[256];
    struct buffer names = BUFFER_IN(storage);
    put_text(&names, (const char *)draft->strings.data + list);
    put_text(&names, (const char *)draft->strings.data + more);
    put_text(&names, lacks_end && more ? "\n" : "");
    if (names.failed)
        draft_out_of_memory(draft);
    uint32_t string = string_of(draft, NULL, (const char *)names.data, names.size);
    buffer_free(&names);
    return string;
}

uint32_t jitsym__details_names_without_code(struct draft *draft, uint32_t offset)
{
    const struct scope *scope = draft_scope(draft, 0);
    const struct scope_detail *detail =
        scope && scope->start == offset ? draft_detail(draft, 0) : NULL;
    if (!detail || draft->strings.failed)
        return 0;
    if (scope_is_entered(scope))
        return joined_names(draft, detail->aliases, detail->linkage ? detail->linkage : scope->name,
                            true);
    return scope->flags & SCOPE_ENTERS_ALIAS ? detail->aliases : 0;
}

void jitsym__details_add_start(struct draft *draft, uint32_t first_insn,
                               uint32_t names_without_code)
{
    struct scope_detail *detail = first_insn ? draft_detail(draft, 0) : NULL;
    if (!detail)
        return;
    detail->first_insn = first_insn;
    if (!names_without_code || draft->strings.failed)
        return;
    detail->aliases = joined_names(draft, detail->aliases, names_without_code, false);
    draft_scope(draft, 0)->flags |= SCOPE_SHARES_START | SCOPE_ENTERS_ALIAS;
}

void jitsym__details_add_line(struct draft *draft, const struct place *place, uint32_t offset)
{
    if (place->file)
        draft_mark(draft, (struct mark){offset, place->line, place->file, false});
}

void jitsym__details_add_module(struct draft *draft, const struct place *place)
{
    const struct module *module = place->module;
    struct scope_detail *detail = module && module->label_id ? draft_detail(draft, 0) : NULL;
    if (!detail)
        return;
    const struct module_label label = {module->label_id, place->pc - place->address};
    detail->module_name = jitsym__draft_module(draft, label, module->name);
    if (!place->name && place->unnamed_function)
        detail->function_offset = place->address - place->unnamed_function->start;
}

void jitsym__details_add_body(struct draft *draft, uint32_t offset)
{
    struct scope_detail *detail = draft_detail(draft, 0);
    if (!detail)
        return;
    detail->body = offset;
    draft_scope(draft, 0)->flags |= SCOPE_HAS_BODY;
}

bool jitsym__details_add_statements(struct locator *locator, struct statement_cursor *cursor,
                                    const struct place *place, uint32_t offset)
{
    const struct statement *all = place->unit->statements.items;
    size_t count = place->unit->statements.count;
    if (cursor->unit != place->unit || cursor->address >= place->address ||
        (cursor->next < count && all[cursor->next].address < place->address))
        cursor->next = jitsym__unit_first_statement(place->unit, place->address);
    cursor->unit = place->unit;
    cursor->address = place->address;

    bool any_takes_breakpoint = false;
    for (; cursor->next < count && all[cursor->next].address == place->address; cursor->next++) {
        const struct statement *statement = &all[cursor->next];
        any_takes_breakpoint |= statement->takes_breakpoint;
        /* A catalog, which has only one mapping, needs only those that take a breakpoint. */
        if (locator->only_mapping && !statement->takes_breakpoint)
            continue;
        uint32_t file = locate_file(locator, statement->file);
        if (file)
            draft_mark(locator->draft,
                       (struct mark){offset, statement->line, file, statement->is_second_part});
    }
    return any_takes_breakpoint;
}
