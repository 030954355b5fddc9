#include "guest/formats/elf/dwarf_index.h"

#include "util/map.h"

#include <errno.h>

struct overlay_source {
    struct module_source source;
    const struct module *overlay;
    struct dwarf_index *index;
    _Atomic(unit_range_vector *) ranges; /* of its own units; NULL until its code first runs */
};

struct claim {
    struct unit_range range;
    size_t own_functions;
};

typedef VECTOR(struct claim) claim_vector;

/* This spares decoding most units of the other overlays. */
static bool fits_symbols(const struct module *overlay, const struct unit_range *range)
{
    const struct symbol *first = jitsym__symbols_find(&overlay->symbols, range->start);
    const struct symbol *last = jitsym__symbols_find(&overlay->symbols, range->end - 1);
    return first && range->end <= overlay->code.items->end &&
           (!last || !last->sized || last->end <= range->end);
}

/* A symbol can have a suffix, as in `fn.cold`, or be mangled where DWARF has only the name. */
static bool is_symbol_of(const char *symbol, const struct instance *function)
{
    const char *name = function->name.symbol;
    size_t length = strlen(name);
    if (is_mangled(symbol) && !is_mangled(name)) {
        const char *scope_end = strrchr(name, ':');
        return strstr(symbol, scope_end ? scope_end + 1 : name);
    }
    return strncmp(symbol, name, length) == 0 && (!symbol[length] || symbol[length] == '.');
}

static bool has_symbol_of(const struct symbols *symbols, const struct symbol *symbol,
                          const struct instance *function)
{
    bool is_found = is_symbol_of(symbol->name.symbol, function);
    for (size_t i = vector_first_above(&symbols->aliases, &symbol->start, compare_addresses);
         !is_found && i-- && symbols->aliases.items[i].start == symbol->start;)
        is_found = is_symbol_of(symbols->aliases.items[i].name, function);
    return is_found;
}

/* 0 if one of the range's functions cannot be the overlay's. */
static size_t count_own_functions(const struct symbols *symbols, const struct unit *unit,
                                  const struct unit_range *range)
{
    size_t count = 0;
    const uint64_t before = range->start - 1;
    for (size_t i = range->start ? vector_first_above(&unit->ranges, &before, compare_addresses)
                                 : 0;
         i < unit->ranges.count && unit->ranges.items[i].start < range->end; i++) {
        const struct nested_range *part = &unit->ranges.items[i];
        const struct instance *function = &unit->instances.items[part->owner];
        if (function->depth)
            continue;
        const struct symbol *symbol = jitsym__symbols_find(symbols, part->start);
        if (symbol && symbol->sized && symbol->end != part->end)
            return 0;
        count += symbol && has_symbol_of(symbols, symbol, function);
    }
    return count;
}

/* Of the ranges that share addresses with the overlay. It bounds the search for overlaps. */
static uint64_t longest_range(const struct overlay_source *source)
{
    uint64_t longest = 0;
    FOR_EACH (range, jitsym__dwarf_index_ranges(source->index)) {
        uint64_t size = range->end - range->start;
        if (size > longest && jitsym__ranges_overlap(&source->overlay->code, range->start, size))
            longest = size;
    }
    return longest;
}

static bool may_reach(const struct unit_range *earlier, const struct unit_range *range,
                      uint64_t longest)
{
    return range->start - earlier->start < longest;
}

/* libdw sorts a unit's rows by address, which mixes them if it has code in two overlays. */
static bool overlaps_own_unit(const unit_range_vector *all, const struct unit_range *range,
                              uint64_t longest)
{
    const struct unit_range *other = range;
    while (other > all->items && may_reach(other - 1, range, longest))
        other--;
    for (; other < all->items + all->count && other->start < range->end; other++) {
        if (other != range && other->unit == range->unit && other->end > range->start)
            return true;
    }
    return false;
}

static int list_claims(const struct overlay_source *source, claim_vector *claims, uint64_t longest,
                       const struct logger *log)
{
    const unit_range_vector *all = jitsym__dwarf_index_ranges(source->index);
    FOR_EACH (range, all) {
        if (!fits_symbols(source->overlay, range))
            continue;
        const unit_range_vector alone = {.items = (struct unit_range *)range, .count = 1};
        const struct unit *unit = NULL;
        int error = jitsym__dwarf_index_find_unit(source->index, &alone, range->start, log, &unit);
        if (error)
            return error;
        size_t count = unit ? count_own_functions(&source->overlay->symbols, unit, range) : 0;
        if (count && !overlaps_own_unit(all, range, longest))
            vector_push(claims, (struct claim){*range, count});
    }
    return claims->failed ? -ENOMEM : 0;
}

/* With a section for each function, one range alone cannot tell two static namesakes apart. */
static int count_by_unit(claim_vector *claims)
{
    struct map counts = {0};
    bool has_failed = false;
    FOR_EACH (claim, claims) {
        uint64_t count = jitsym__map_get(&counts, claim->range.unit) + claim->own_functions;
        has_failed |= !jitsym__map_set(&counts, claim->range.unit, count);
    }
    FOR_EACH (claim, claims)
        claim->own_functions = jitsym__map_get(&counts, claim->range.unit);
    jitsym__map_free(&counts);
    return has_failed ? -ENOMEM : 0;
}

/* Of two that overlap, the one with more of the overlay's functions wins. A tie gives no lines. */
static void keep_undisputed(unit_range_vector *kept, const claim_vector *claims, uint64_t longest)
{
    FOR_EACH (claim, claims) {
        bool wins = true;
        const struct claim *other = claim;
        while (other > claims->items && may_reach(&other[-1].range, &claim->range, longest))
            other--;
        for (;
             wins && other < claims->items + claims->count && other->range.start < claim->range.end;
             other++)
            wins = other == claim || other->range.end <= claim->range.start ||
                   other->own_functions < claim->own_functions;
        if (wins)
            vector_push(kept, claim->range);
    }
}

static void free_own_ranges(unit_range_vector *ranges)
{
    if (ranges)
        vector_free(ranges);
    free(ranges);
}

/* Several threads may do this at once, and the first to finish counts. */
static int find_own_ranges(struct overlay_source *source, const struct logger *log)
{
    claim_vector claims = {0};
    unit_range_vector *ranges = calloc(1, sizeof *ranges);
    uint64_t longest = longest_range(source);
    int error = ranges ? list_claims(source, &claims, longest, log) : -ENOMEM;
    if (!error)
        error = count_by_unit(&claims);
    if (!error) {
        keep_undisputed(ranges, &claims, longest);
        error = ranges->failed ? -ENOMEM : 0;
    }
    vector_free(&claims);
    unit_range_vector *none = NULL;
    if (error || !atomic_compare_exchange_strong(&source->ranges, &none, ranges))
        free_own_ranges(ranges);
    return error;
}

static int find_overlays_unit(struct module_source *base, uint64_t address,
                              const struct logger *log, const struct unit **out)
{
    struct overlay_source *source = (struct overlay_source *)base;
    int error = source->ranges ? 0 : find_own_ranges(source, log);
    return error ? error
                 : jitsym__dwarf_index_find_unit(source->index, source->ranges, address, log, out);
}

static void free_overlay_source(struct module_source *base)
{
    free_own_ranges(((struct overlay_source *)base)->ranges);
    free(base);
}

int jitsym__dwarf_overlays_attach(struct module *overlay, struct dwarf_index *index)
{
    struct overlay_source *source = calloc(1, sizeof *source);
    if (!source)
        return -ENOMEM;
    source->source = (struct module_source){.find_unit = index ? find_overlays_unit : NULL,
                                            .free = free_overlay_source};
    source->overlay = overlay;
    source->index = index;
    overlay->source = &source->source;
    return 0;
}
