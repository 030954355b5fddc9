#include "guest/locate.h"

#include "guest/listing.h"

static uint32_t identity_of(uint64_t function_start)
{
    return (uint32_t)(function_start ^ function_start >> 32);
}

/* Two overlays can each have a function of one name at one address. */
static uint32_t identity_of_overlay(const struct place *place)
{
    return place->module->section * UINT32_C(0x9e3779b1);
}

uint32_t jitsym__locate_unnamed_identity(const struct locator *locator, const struct place *place)
{
    if (!place->module)
        return locator->guests.space;
    return identity_of(place->module->label_id) ^ identity_of_overlay(place);
}

const char *jitsym__locate_readable(const struct locator *locator, struct guest_name *name)
{
    const char *text = jitsym__name_readable(name);
    if (!text)
        draft_out_of_memory(locator->draft);
    return text ? text : name->symbol;
}

static void find_function(struct locator *locator, struct place *place)
{
    const struct module *module = place->module;
    struct symbol *function = jitsym__symbols_find(&module->symbols, place->address);
    place->flags = module->symbols.has_cxx ? SCOPE_CXX : 0;
    if (!function) {
        const struct range *bounds =
            vector_last_at_or_below(&module->unnamed_functions, place->address);
        place->unnamed_function = bounds && place->address < bounds->end ? bounds : NULL;
        return;
    }
    place->function = function;
    place->name = jitsym__locate_readable(locator, &function->name);
    place->symbol = function->name.symbol;
    place->offset = place->address - function->start;
    place->identity = identity_of(function->start) ^ identity_of_overlay(place);
    place->flags |= function->shadows_host ? SCOPE_SHADOWS_HOST : 0;
    bool has_inner =
        function != &vector_last(&module->symbols) && function[1].start < function->end;
    locator->function_end = has_inner ? function[1].start : function->end;
}

/* The row for a later address, if it is among the next few and the code between has lines. */
static const struct guest_line *near_line(const struct unit *unit, const struct guest_line *row,
                                          uint64_t address)
{
    const struct guest_line *final = &vector_last(&unit->lines);
    for (int steps = 0; row->line && row != final && steps < 4; row++, steps++) {
        if (row[1].address > address)
            return row;
    }
    return NULL;
}

static void find_instance(struct locator *locator, struct place *place)
{
    const struct unit *unit = place->unit;
    const struct nested_range *range =
        jitsym__nesting_find_span(&unit->ranges, place->address, &locator->instance_end);
    place->instance = range ? &unit->instances.items[range->owner] : NULL;
}

static inline uint64_t lower_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void find_line(struct locator *locator, struct place *place)
{
    uint64_t address = place->address;
    const struct guest_line *line =
        locator->line ? near_line(place->unit, locator->line, address) : NULL;
    if (!line) {
        if (module_find_unit(place->module, address, locator->options->log, &place->unit) != 0)
            draft_out_of_memory(locator->draft);
        line = place->unit ? unit_line(place->unit, address) : NULL;
        locator->instance_end = 0;
    }
    locator->line = line;
    place->line = line ? line->line : 0;
    place->file = place->line ? locate_file(locator, line->file) : 0;
    if (!line) {
        place->instance = NULL;
        return;
    }
    if (address >= locator->instance_end)
        find_instance(locator, place);
    place->flags |= place->unit->has_scoped_names ? SCOPE_CXX : 0;
    if (line->line && line != &vector_last(&place->unit->lines))
        locator->place_end =
            lower_of(lower_of(line[1].address, locator->instance_end), locator->function_end);
}

static bool is_usable(const char *text)
{
    return text && *text && strnlen(text, LIMIT_NAME_LENGTH + 1) <= LIMIT_NAME_LENGTH;
}

static void ask_caller(const struct locator *locator, struct place *place)
{
    const struct guest_options *options = locator->options;
    uint64_t pc = module_finder_original(&locator->guests, place->pc);
    struct jitsym_place answer = {.struct_size = sizeof answer, .function_start = pc};
    options->resolve(options->resolve_data, locator->guests.space, pc, &answer);
    if (is_usable(answer.function) && answer.function_start <= pc) {
        place->name = place->symbol = answer.function;
        place->offset = pc - answer.function_start;
        place->identity = identity_of(answer.function_start);
        place->flags = is_mangled(answer.function) ? SCOPE_CXX : 0;
    }
    if (!place->line && is_usable(answer.file)) {
        place->file = jitsym__draft_file(locator->draft, answer.file);
        place->line = answer.line;
        /* A resolver knows no statements, so each change of line counts as one. */
        place->statement = !draft_is_at_line(locator->draft, place->line);
    }
}

bool jitsym__locate(struct locator *locator, uint64_t pc, struct place *place)
{
    const struct guest_options *options = locator->options;
    const struct mapping *only = locator->only_mapping;
    const struct guest_hit hit = only ? (struct guest_hit){only, only->module, pc - only->bias}
                                      : module_finder_find(&locator->guests, pc);
    if (place->function && hit.module == place->module && hit.mapping == place->mapping &&
        hit.address > place->address && hit.address < locator->function_end &&
        hit.address - place->address == pc - place->pc) {
        place->offset += pc - place->pc;
        place->pc = pc;
        place->address = hit.address;
        if (hit.address < locator->place_end)
            return true;
    } else {
        *place = (struct place){
            .pc = pc, .mapping = hit.mapping, .module = hit.module, .address = hit.address};
        locator->line = NULL;
        locator->function_end = 0;
        if (hit.module)
            find_function(locator, place);
    }
    locator->place_end = 0;
    if (hit.module && !options->shows_listing)
        find_line(locator, place);
    if (!place->name && options->resolve)
        ask_caller(locator, place);
    if (options->listing) {
        if (jitsym__guest_listing_locate(options, locator->guests.space, place) != 0)
            draft_out_of_memory(locator->draft);
        place->file = locate_file(locator, LISTING_NAME);
    }
    return false;
}
