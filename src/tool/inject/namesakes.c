#include "tool/inject/namesakes.h"

#include "tool/common/tool.h"
#include "util/sorted.h"

struct source_place {
    const char *file;
    uint32_t line;
};

struct namesake {
    struct block *record;
    struct source_place first, last;
    bool is_entry; /* it shows where its function is; the others join one that does */
};

/* The line in the function itself, which for inlined code is that of the outermost call. */
static struct source_place own_place(const struct block *record, const struct row *row)
{
    for (uint32_t i = 1; i < record->scope_count; i++) {
        const struct scope *call = &block_scopes(record)[i];
        const struct scope_detail *detail = block_detail(record, call);
        if (call->start <= row->offset && row->offset < call->end)
            return (struct source_place){block_file(record, detail->call_file), detail->call_line};
    }
    return (struct source_place){block_file(record, row->file), row->line};
}

void add_possible_namesake(namesake_vector *namesakes, struct block *record,
                           const struct dump_load *load)
{
    bool is_from_guest_file =
        load->module_name || (load->tail.version == 1 && load->tail.flags & TAIL_HAS_GUEST_PC);
    if (load->tail.identity || is_from_guest_file)
        return;
    const struct row *first = block_rows(record);
    const struct row *end = first + record->row_count;
    while (first < end && !first->line)
        first++;
    while (first < end && !end[-1].line)
        end--;
    struct namesake namesake = {record, {"", 0}, {"", 0}, false};
    if (first < end) {
        namesake.first = own_place(record, first);
        namesake.last = own_place(record, end - 1);
        /* Code of two files has one inlined into the other, and nothing says which. */
        namesake.is_entry = !load->name[load->function_length] &&
                            strcmp(namesake.first.file, namesake.last.file) == 0;
    }
    append(namesakes, namesake);
}

/* One file can have many functions of such a name: <lambda>, f.<locals>.<genexpr>, (anonymous). */
static bool is_anonymous(const char *name)
{
    const char *bracket = strrchr(name, '<');
    bool is_template = bracket && bracket > name && !strchr(".: ", bracket[-1]);
    return (bracket && !is_template && !strstr(bracket, "<module>")) ||
           strcasestr(name, "anonymous") || strstr(name, "{closure}") ||
           strcmp(name, "lambda") == 0;
}

static int by_place(const void *left, const void *right)
{
    const struct source_place *a = &((const struct namesake *)left)->first;
    const struct source_place *b = &((const struct namesake *)right)->first;
    int order = strcmp(a->file, b->file);
    return order ? order : compare_u64(a->line, b->line);
}

static int by_name_then_entries(const void *left, const void *right)
{
    const struct namesake *a = left;
    const struct namesake *b = right;
    int order = strcmp(block_name(a->record), block_name(b->record));
    if (!order)
        order = b->is_entry - a->is_entry;
    return order ? order : by_place(a, b);
}

static uint32_t *identity_of(const struct namesake *namesake)
{
    return &((struct scope_detail *)block_details(namesake->record))->identity;
}

/* The entry in the place's file that is nearest above it, or else that file's first. */
static const struct namesake *entry_for(const namesake_vector *entries, struct source_place place)
{
    const struct namesake key = {.first = place};
    const struct namesake *above = vector_last_not_above(entries, &key, by_place);
    if (above && strcmp(above->first.file, place.file) == 0)
        return above;
    const struct namesake *next = above ? above + 1 : entries->items;
    return next < entries->items + entries->count && strcmp(next->first.file, place.file) == 0
               ? next
               : NULL;
}

/* For those of one name, in order. */
static void number_functions(struct namesake *all, size_t count)
{
    bool goes_by_line = is_anonymous(block_name(all->record));
    namesake_vector entries = {.items = all};
    uint32_t identity = 0;
    for (struct namesake *at = all; at < all + count && at->is_entry; at++, entries.count++) {
        identity += at > all && (goes_by_line ? by_place(at - 1, at) != 0
                                              : strcmp(at[-1].first.file, at->first.file) != 0);
        *identity_of(at) = identity;
    }
    for (size_t i = entries.count; i < count; i++) {
        const struct namesake *entry = entry_for(&entries, all[i].first);
        entry = entry ? entry : entry_for(&entries, all[i].last);
        *identity_of(&all[i]) = entry ? *identity_of(entry) : 0;
    }
}

void tell_namesakes_apart(namesake_vector *namesakes)
{
    vector_sort(namesakes, by_name_then_entries);
    struct namesake *all = namesakes->items;
    for (size_t first = 0, end = 0; first < namesakes->count; first = end) {
        while (end < namesakes->count &&
               strcmp(block_name(all[first].record), block_name(all[end].record)) == 0)
            end++;
        number_functions(all + first, end - first);
    }
    vector_free(namesakes);
}
