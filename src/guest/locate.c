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

static struct symbol *find_function(struct locator *locator, const struct module *module,
                                    uint64_t address)
{
    if (locator->last_module != module) {
        locator->last_function = NULL;
        locator->last_line = NULL;
    }
    struct symbol *last = locator->last_function;
    bool is_still_there = last && last->start <= address && address < last->end &&
                          (last == &vector_last(&module->symbols) || last[1].start > address);
    locator->last_module = module;
    locator->last_function =
        is_still_there ? last : jitsym__symbols_find(&module->symbols, address);
    return locator->last_function;
}

/* The row that holds, if it is the last one found or one of the next few, and has a line. */
static const struct guest_line *near_line(const struct locator *locator, uint64_t address)
{
    const struct guest_line *row = locator->last_line;
    const struct guest_line *final = &vector_last(&locator->last_unit->lines);
    for (int steps = 0; row->line && row->address <= address && row != final && steps < 3; row++, steps++) {
        if (row[1].address > address)
            return row;
    }
    return NULL;
}

static void find_line(struct locator *locator, const struct module *module, struct place *place)
{
    uint64_t address = place->address;
    const struct guest_line *line = locator->last_line ? near_line(locator, address) : NULL;
    const struct unit *unit = locator->last_unit;
    if (!line) {
        if (module_find_unit(module, address, locator->options->log, &unit) != 0)
            draft_out_of_memory(locator->draft);
        line = unit ? unit_line(unit, address) : NULL;
    }
    if (unit != locator->last_unit)
        locator->instance_span.end = 0;
    place->unit = locator->last_unit = unit;
    locator->last_line = line;
    if (!line)
        return;
    if (address < locator->instance_span.start || address >= locator->instance_span.end) {
        const struct nested_range *range = jitsym__nesting_find_span(&unit->ranges, address, &locator->instance_span.end);
        locator->instance_span.start = address;
        locator->last_instance = range ? &unit->instances.items[range->owner] : NULL;
    }
    place->file = line->line ? locate_file(locator, line->file) : 0;
    place->line = line->line;
    place->instance = locator->last_instance;
    place->flags |= unit->has_scoped_names ? SCOPE_CXX : 0;
}

static void ask_module(struct locator *locator, struct guest_hit hit, struct place *place)
{
    const struct module *module = hit.module;
    place->address = hit.address;
    place->mapping = hit.mapping;
    place->module = module;
    place->flags = module->symbols.has_cxx ? SCOPE_CXX : 0;
    struct symbol *function = find_function(locator, module, place->address);
    if (function) {
        place->function = function;
        place->name = jitsym__locate_readable(locator, &function->name);
        place->symbol = function->name.symbol;
        place->offset = place->address - function->start;
        place->identity = identity_of(function->start) ^ identity_of_overlay(place);
        place->flags |= function->shadows_host ? SCOPE_SHADOWS_HOST : 0;
    } else {
        const struct range *bounds =
            vector_last_at_or_below(&module->unnamed_functions, place->address);
        place->unnamed_function = bounds && place->address < bounds->end ? bounds : NULL;
    }

    if (!locator->options->shows_listing)
        find_line(locator, module, place);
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

struct place jitsym__locate(struct locator *locator, uint64_t pc)
{
    struct place place = {.pc = pc};
    const struct mapping *only = locator->only_mapping;
    const struct guest_hit hit = only ? (struct guest_hit){only, only->module, pc - only->bias}
                                      : jitsym__module_finder_find(&locator->guests, pc);
    if (hit.module)
        ask_module(locator, hit, &place);
    if (!place.name && locator->options->resolve)
        ask_caller(locator, &place);
    if (locator->options->listing) {
        if (jitsym__guest_listing_locate(locator->options, locator->guests.space, &place) != 0)
            draft_out_of_memory(locator->draft);
        place.file = locate_file(locator, LISTING_NAME);
    }
    return place;
}
