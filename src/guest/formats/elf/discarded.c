#include "guest/formats/elf/discarded.h"

#include <errno.h>

enum {
    HIGHEST_TOMBSTONE = 1
};

bool jitsym__discarded_is_live_range(const struct module *module, uint64_t start, uint64_t end)
{
    if (start >= end || start > UINT64_MAX - 2 || start == UINT32_MAX)
        return false;
    if (start > HIGHEST_TOMBSTONE)
        return true;
    /* Firmware does have code there: such a range begins and ends with functions. */
    const struct symbol *first = jitsym__symbols_find(&module->symbols, start);
    const struct symbol *last = jitsym__symbols_find(&module->symbols, end - 1);
    return first && last && first->start == start && (last->end == end || !last->sized);
}

void jitsym__discarded_add_function(struct source_functions *functions,
                                    struct source_function added)
{
    if (!added.is_live && added.start <= HIGHEST_TOMBSTONE && added.end > functions->doubtful_end)
        functions->doubtful_end = added.end;
    vector_push(functions, added);
}

static int by_place(const void *left, const void *right)
{
    const struct source_function *a = left;
    const struct source_function *b = right;
    int order = compare_u64((uintptr_t)a->file, (uintptr_t)b->file);
    if (!order)
        order = compare_u64(a->line, b->line);
    return order ? order : a->is_live - b->is_live;
}

int jitsym__discarded_finish_functions(struct source_functions *functions)
{
    if (functions->doubtful_end)
        vector_sort(functions, by_place);
    return functions->failed ? -ENOMEM : 0;
}

/* The last function that starts at or before the row's line; a live copy wins over others. */
static const struct source_function *function_around(const struct source_functions *functions,
                                                     const struct guest_line *row)
{
    const struct source_function key = {.file = row->file, .line = (int)row->line, .is_live = true};
    const struct source_function *found = vector_last_not_above(functions, &key, by_place);
    return found && found->file == row->file ? found : NULL;
}

bool jitsym__discarded_has_row(const struct source_functions *functions,
                               const struct guest_line *row)
{
    if (!functions->doubtful_end || row->address > functions->doubtful_end)
        return false;
    /* An end could be anyone's, and the unit's ranges end its lines well enough. */
    if (row->ends_sequence)
        return true;
    const struct source_function *function = function_around(functions, row);
    return function && !function->is_live && row->address <= function->end;
}
