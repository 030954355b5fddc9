#include "guest/statements.h"

#include <errno.h>

typedef VECTOR(struct guest_line) line_vector;

static void drop_rows_at(line_vector *table, uint64_t address)
{
    while (table->count && vector_last(table).address == address && vector_last(table).line)
        table->count--;
}

/*
 * gdb does not keep every row. It loses a file's empty rows when another file follows, unless that
 * one's row is no statement. And it joins the rows of a line that has a discriminator.
 */
static void read_as_gdb_does(line_vector *table, const struct unit *unit)
{
    struct guest_line taken = {0};
    struct guest_line previous = {0};
    bool follows_statement = false;
    bool is_discriminated = false;
    FOR_EACH (row, &unit->lines) {
        bool changes_file = row->file != taken.file;
        follows_statement &= row->address == previous.address;
        is_discriminated &= row->line == previous.line && row->file == previous.file;
        is_discriminated |= row->has_discriminator;
        if (row->ends_sequence ||
            (row->line && !(changes_file && follows_statement && !row->statement))) {
            if (changes_file)
                drop_rows_at(table, row->address);
            if (changes_file || row->line != taken.line || !is_discriminated)
                vector_push(table, *row);
            taken = *row;
        }
        follows_statement |= row->statement && !row->ends_sequence;
        previous = *row;
    }
}

static bool is_inlined(const struct unit *unit, uint64_t address)
{
    const struct instance *instance = jitsym__unit_instance(unit, address);
    return instance && instance->depth;
}

/* The compiler may mark the end of a prologue. If not, it ends with the first line. */
static uint64_t find_body(const line_vector *table, const struct unit *unit,
                          const struct instance *function)
{
    const struct guest_line *first = vector_last_at_or_below(table, function->entry_point);
    const struct guest_line *end = vector_last_at_or_below(table, function->first_range_end - 1);
    if (!first || first->address != function->entry_point || !first->line || end++ < first)
        return function->entry_point;
    for (const struct guest_line *row = first; row < end; row++) {
        if (row->ends_prologue)
            return row->address;
    }
    if (first > table->items && first[-1].address == first->address && first[-1].line)
        return function->entry_point;
    for (const struct guest_line *row = first + 1; row < end; row++) {
        if (row->line >= row[-1].line || row->file != row[-1].file ||
            is_inlined(unit, row->address))
            return row->address;
    }
    return function->entry_point;
}

/* A statement of the table, seen from its line. */
struct candidate {
    struct statement statement;
    uint32_t instance, block; /* the innermost ones, from 1; 0: none */
    uint32_t order;           /* in the table */
    bool starts_run;          /* the statement before it is of another line */
};

typedef VECTOR(struct candidate) candidate_vector;

static uint32_t owner_at(const struct nesting *nesting, uint64_t address)
{
    const struct nested_range *range = jitsym__nesting_find(nesting, address);
    return range ? range->owner + 1 : 0;
}

static void list_candidates(candidate_vector *candidates, const line_vector *table,
                            const struct unit *unit, const struct nesting *blocks)
{
    struct guest_line previous = {0};
    FOR_EACH (row, table) {
        if (row->line && !row->statement)
            continue;
        const struct candidate candidate = {
            .statement = {.address = row->address, .file = row->file, .line = row->line},
            .instance = owner_at(&unit->ranges, row->address),
            .block = owner_at(blocks, row->address),
            .order = candidates->count,
            .starts_run = row->line != previous.line || row->file != previous.file,
        };
        if (row->line)
            vector_push(candidates, candidate);
        previous = *row;
    }
}

static int compare_lines(const struct candidate *a, const struct candidate *b)
{
    int order = compare_u64(a->statement.line, b->statement.line);
    if (!order)
        order = compare_u64((uintptr_t)a->statement.file, (uintptr_t)b->statement.file);
    return order ? order : compare_u64(a->instance, b->instance);
}

static int by_line_and_block(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = compare_lines(a, b);
    if (!order)
        order = compare_u64(a->block, b->block);
    return order ? order : compare_u64(a->order, b->order);
}

static int by_address(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = compare_u64(a->statement.address, b->statement.address);
    return order ? order : compare_u64(a->order, b->order);
}

/* A line's breakpoint takes the line's first statement in each block. */
static void choose_breakpoints(struct candidate *all, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_lines(&all[first], &all[end]) == 0)
            end++;
        for (size_t i = first; i < end; i++) {
            struct statement *statement = &all[i].statement;
            statement->takes_breakpoint = i == first || all[i].block != all[i - 1].block;
            statement->is_second_part =
                statement->takes_breakpoint && all[first].block != all[end - 1].block;
        }
    }
}

/* Returns whether the statement stays. One that takes a breakpoint moves out of a prologue. */
static bool settle(struct candidate *candidate, const struct unit *unit)
{
    struct statement *statement = &candidate->statement;
    const struct instance *function = function_of(jitsym__unit_instance(unit, statement->address));
    if (function && statement->address >= function->entry_point &&
        statement->address < function->body) {
        statement->address = function->body;
        return statement->takes_breakpoint;
    }
    /* Further statements of one line would only make plain gdb stop there twice. */
    return statement->takes_breakpoint || candidate->starts_run ||
           (function && statement->address == function->body);
}

int jitsym__statements_find(struct unit *unit, const struct statement_facts *facts)
{
    line_vector table = {0};
    read_as_gdb_does(&table, unit);
    FOR_EACH (instance, &unit->instances) {
        bool has_prologue = !instance->depth && !facts->has_no_prologues;
        instance->body = has_prologue ? find_body(&table, unit, instance) : instance->entry_point;
        const struct symbol *function = facts->symbols && !instance->depth
                                            ? jitsym__symbols_find(facts->symbols, instance->body)
                                            : NULL;
        if (function && instance->body < function->start + function->local_entry)
            instance->body = function->start + function->local_entry;
    }

    candidate_vector candidates = {0};
    list_candidates(&candidates, &table, unit, &facts->blocks);
    vector_sort(&candidates, by_line_and_block);
    choose_breakpoints(candidates.items, candidates.count);
    size_t kept = 0;
    FOR_EACH (candidate, &candidates) {
        if (settle(candidate, unit))
            candidates.items[kept++] = *candidate;
    }
    candidates.count = kept;
    vector_sort(&candidates, by_address);
    FOR_EACH (candidate, &candidates)
        vector_push(&unit->statements, candidate->statement);

    bool failed = table.failed || candidates.failed || unit->statements.failed;
    vector_free(&table);
    vector_free(&candidates);
    return failed ? -ENOMEM : 0;
}
