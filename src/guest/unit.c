#include "guest/unit.h"

#include "core/sorted.h"

#include <errno.h>

/* A row of the compiler's table, seen from its source line. */
struct mention {
    const char *file;
    uint32_t line;
    uint32_t row;  /* the row that owns its address */
    bool owns;     /* it is that row */
    bool starting; /* the compiler marked a statement */
};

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
static void keep_owning_rows(struct buffer *lines, struct buffer *mentions)
{
    struct guest_line *rows = (struct guest_line *)lines->data;
    size_t count = BUFFER_COUNT(lines, struct guest_line);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool owns = i + 1 == count || rows[i + 1].address != rows[i].address;
        struct mention mention = {rows[i].file, rows[i].line, kept, owns, rows[i].statement};
        if (mention.line)
            put_bytes(mentions, &mention, sizeof mention);
        if (owns) {
            rows[kept] = rows[i];
            rows[kept++].statement = false;
        }
    }
    lines->size = kept * sizeof *rows;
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

static int finish_lines(struct buffer *lines)
{
    struct buffer all = {0};
    keep_owning_rows(lines, &all);
    sort_items(&all, sizeof(struct mention), compare_mentions);

    const struct mention *mentions = (const struct mention *)all.data;
    size_t count = BUFFER_COUNT(&all, struct mention);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && mentions[end].line == mentions[first].line &&
               mentions[end].file == mentions[first].file)
            end++;
        mark_statements((struct guest_line *)lines->data, mentions + first, end - first);
    }
    int error = all.failed ? -ENOMEM : 0;
    buffer_free(&all);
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
    sort_items(&unit->ranges, sizeof(struct inlined_range), compare_ranges);
    struct inlined_range *ranges = (struct inlined_range *)unit->ranges.data;
    for (size_t i = 1; i < BUFFER_COUNT(&unit->ranges, struct inlined_range); i++) {
        const struct inlined_range *around = innermost(&ranges[i - 1], ranges[i].start);
        ranges[i].enclosing = around ? &ranges[i] - around : 0;
    }
    return finish_lines(&unit->lines);
}

const struct guest_line *jitsym__unit_line(const struct unit *unit, uint64_t address)
{
    return last_at_or_below(&unit->lines, sizeof(struct guest_line), address);
}

struct inlined_call *jitsym__unit_call(const struct unit *unit, uint64_t address)
{
    const struct inlined_range *range =
        innermost(last_at_or_below(&unit->ranges, sizeof *range, address), address);
    return range ? (struct inlined_call *)unit->calls.data + range->call : NULL;
}

static void free_strings(struct buffer *strings)
{
    for (size_t i = 0; i < BUFFER_COUNT(strings, char *); i++)
        free(((char **)strings->data)[i]);
    buffer_free(strings);
}

void jitsym__unit_free(struct unit *unit)
{
    for (size_t i = 0; i < BUFFER_COUNT(&unit->calls, struct inlined_call); i++)
        jitsym__name_free(&((struct inlined_call *)unit->calls.data)[i].name);
    buffer_free(&unit->lines);
    buffer_free(&unit->calls);
    buffer_free(&unit->ranges);
    free_strings(&unit->paths);
    free_strings(&unit->names);
}
