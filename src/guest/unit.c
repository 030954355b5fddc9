#include "guest/unit.h"

#include <errno.h>

/* A row of the compiler's table, seen from its source line. */
struct mention {
    const char *file;
    uint32_t line;
    uint32_t row;  /* the row that owns its address */
    bool owns;     /* it is that row */
    bool starting; /* the compiler marked a statement */
};

typedef VECTOR(struct mention) mention_vector;

static int compare_mentions(const void *left, const void *right)
{
    const struct mention *a = left;
    const struct mention *b = right;
    int order = compare_u64(a->line, b->line);
    if (!order)
        order = compare_u64((uintptr_t)a->file, (uintptr_t)b->file);
    if (!order)
        order = compare_u64(a->row, b->row);
    return order ? order : a->owns - b->owns;
}

/* Of several rows at one address the last owns the code, as in addr2line. */
static void keep_owning_rows(struct unit *unit, mention_vector *mentions)
{
    struct guest_line *rows = unit->lines.items;
    size_t count = unit->lines.count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool owns = i + 1 == count || rows[i + 1].address != rows[i].address;
        struct mention mention = {rows[i].file, rows[i].line, kept, owns, rows[i].statement};
        if (mention.line)
            vector_push(mentions, mention);
        if (owns) {
            rows[kept] = rows[i];
            rows[kept++].statement = false;
        }
    }
    unit->lines.count = kept;
}

/*
 * gdb sets a line breakpoint in every block that holds a statement of the line, so a line that a
 * call splits would stop twice. Keep one statement for each run of a line, at the first code after
 * the compiler's mark, and at least one for each line that has code.
 */
static void mark_statements(struct guest_line *rows, const struct mention *mentions, size_t count)
{
    const struct mention *first = NULL;
    const struct mention *previous = NULL;
    bool pending = false;
    bool in_run = false;
    bool any = false;
    for (const struct mention *mention = mentions; mention < mentions + count; mention++) {
        pending |= mention->starting;
        if (!mention->owns)
            continue;
        in_run = in_run && previous->row + 1 == mention->row;
        if (pending && !in_run)
            rows[mention->row].statement = in_run = any = true;
        pending = false;
        previous = mention;
        first = first ? first : mention;
    }
    if (first && !any)
        rows[first->row].statement = true;
}

static int finish_lines(struct unit *unit)
{
    mention_vector all = {0};
    keep_owning_rows(unit, &all);
    vector_sort(&all, compare_mentions);

    const struct mention *mentions = all.items;
    size_t count = all.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && mentions[end].line == mentions[first].line &&
               mentions[end].file == mentions[first].file)
            end++;
        mark_statements(unit->lines.items, mentions + first, end - first);
    }
    int error = all.failed ? -ENOMEM : 0;
    vector_free(&all);
    return error;
}

/* Callers have lower indexes than the calls inlined into them. */
static int compare_ranges(const void *left, const void *right)
{
    const struct inlined_range *a = left;
    const struct inlined_range *b = right;
    return a->start != b->start ? compare_u64(a->start, b->start) : compare_u64(a->call, b->call);
}

static const struct inlined_range *innermost(const struct inlined_range *range, uint64_t address)
{
    while (range && range->end <= address)
        range = range->enclosing ? range - range->enclosing : NULL;
    return range;
}

int jitsym__unit_finish(struct unit *unit)
{
    if (unit->lines.failed || unit->calls.failed || unit->ranges.failed || unit->paths.failed ||
        unit->names.failed)
        return -ENOMEM;
    vector_sort(&unit->ranges, compare_ranges);
    struct inlined_range *ranges = unit->ranges.items;
    for (size_t i = 1; i < unit->ranges.count; i++) {
        const struct inlined_range *around = innermost(&ranges[i - 1], ranges[i].start);
        ranges[i].enclosing = around ? &ranges[i] - around : 0;
    }
    return finish_lines(unit);
}

const struct guest_line *jitsym__unit_line(const struct unit *unit, uint64_t address)
{
    return vector_last_at_or_below(&unit->lines, address);
}

struct inlined_call *jitsym__unit_call(const struct unit *unit, uint64_t address)
{
    const struct inlined_range *range =
        innermost(vector_last_at_or_below(&unit->ranges, address), address);
    return range ? &unit->calls.items[range->call] : NULL;
}

static void free_strings(string_vector *strings)
{
    FOR_EACH (string, strings)
        free(*string);
    vector_free(strings);
}

void jitsym__unit_free(struct unit *unit)
{
    FOR_EACH (call, &unit->calls)
        jitsym__name_free(&call->name);
    vector_free(&unit->lines);
    vector_free(&unit->calls);
    vector_free(&unit->ranges);
    free_strings(&unit->paths);
    free_strings(&unit->names);
}
