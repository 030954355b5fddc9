#include "guest/unit.h"

void jitsym__unit_keep_owning_lines(struct unit *unit)
{
    struct guest_line *rows = unit->lines.items;
    size_t kept = 0;
    for (size_t i = 0; i < unit->lines.count; i++) {
        if (i + 1 == unit->lines.count || rows[i + 1].address != rows[i].address)
            rows[kept++] = rows[i];
    }
    unit->lines.count = kept;
}

struct instance *jitsym__unit_instance(const struct unit *unit, uint64_t address)
{
    const struct nested_range *range = jitsym__nesting_find(&unit->ranges, address);
    return range ? &unit->instances.items[range->owner] : NULL;
}

size_t jitsym__unit_first_statement(const struct unit *unit, uint64_t address)
{
    uint64_t before = address - 1;
    return address ? vector_first_above(&unit->statements, &before, compare_addresses) : 0;
}

static void free_strings(string_vector *strings)
{
    FOR_EACH (string, strings)
        free(*string);
    vector_free(strings);
}

void jitsym__unit_free(struct unit *unit)
{
    FOR_EACH (instance, &unit->instances)
        jitsym__name_free(&instance->name);
    vector_free(&unit->lines);
    vector_free(&unit->statements);
    vector_free(&unit->instances);
    vector_free(&unit->ranges);
    free_strings(&unit->paths);
    free_strings(&unit->names);
}
