#include "guest/formats/elf/object/parts.h"

static const char *readable_name(struct draft *draft, struct guest_name *name)
{
    const char *text = jitsym__name_readable(name);
    if (!text)
        draft_out_of_memory(draft);
    return text ? text : name->symbol;
}

static void open_whole_function(struct draft *draft, struct guest_name *name, const char *prefix)
{
    /* Tools show a linkage name in place of the name, which would lose the prefix. */
    bool has_linkage = !prefix && is_mangled(name->symbol);
    const struct scope scope = {
        .name = jitsym__draft_prefixed(draft, prefix, readable_name(draft, name)),
        .flags = has_linkage ? SCOPE_CXX : 0};
    struct scope_detail *detail = jitsym__draft_open(draft, scope);
    if (has_linkage) {
        detail->linkage = jitsym__draft_string(draft, name->symbol);
        draft->head.flags |= BLOCK_HAS_DETAILS;
    }
}

/* The rows and statements of a function go to and fro between few files. */
struct last_file {
    const char *name;
    uint32_t file;
};

static uint32_t file_named(struct draft *draft, struct last_file *last, const char *name)
{
    if (name != last->name)
        *last = (struct last_file){name, jitsym__draft_file(draft, name)};
    return last->file;
}

static void add_function_lines(struct draft *draft, const struct unit *unit)
{
    uint64_t start = draft->head.start;
    uint64_t end = block_end(&draft->head);
    struct last_file last = {0};
    size_t first = vector_first_above(&unit->lines, &start, compare_addresses);
    for (size_t i = first ? first - 1 : 0;
         i < unit->lines.count && unit->lines.items[i].address < end; i++) {
        const struct guest_line *row = &unit->lines.items[i];
        draft_line(draft, row->address > start ? row->address - start : 0, row->line,
                   file_named(draft, &last, row->file), row->statement);
    }
    for (size_t i = jitsym__unit_first_statement(unit, start);
         i < unit->statements.count && unit->statements.items[i].address < end; i++) {
        const struct statement *each = &unit->statements.items[i];
        uint32_t file = each->takes_breakpoint ? file_named(draft, &last, each->file) : 0;
        if (file)
            draft_mark(draft, (struct mark){each->address - start, each->line, file, false});
    }
}

static void open_call_at(struct draft *draft, struct instance *call, uint64_t address)
{
    const char *name = readable_name(draft, &call->name);
    const struct scope scope = {
        .start = address - draft->head.start,
        .name = jitsym__draft_string(draft, is_mangled(name) ? call->source_name : name),
        .depth = call->depth,
        .flags = address == call->entry_point ? 0 : SCOPE_CONTINUES};
    struct scope_detail *detail = jitsym__draft_open(draft, scope);
    detail->guest_offset = scope.flags ? scope.start : 0;
    detail->call_file = jitsym__draft_file(draft, call->file);
    detail->call_line = call->line;
    if (is_mangled(call->name.symbol))
        detail->linkage = jitsym__draft_string(draft, call->name.symbol);
}

static void add_function_calls(struct draft *draft, const struct unit *unit)
{
    struct instance *calls[LIMIT_INLINE_DEPTH + 1]; /* the open ones, by depth */
    size_t open_depth = 0;
    for (uint64_t address = draft->head.start, next; address < block_end(&draft->head);
         address = next) {
        const struct nested_range *range = jitsym__nesting_find_span(&unit->ranges, address, &next);
        struct instance *call = range ? &unit->instances.items[range->owner] : NULL;
        size_t depth = call ? call->depth : 0;
        /* From the innermost call outwards, up to one that is open already. */
        size_t kept = depth;
        for (; kept && (kept > open_depth || calls[kept] != call); call -= call->caller)
            calls[kept--] = call;
        jitsym__draft_close(draft, kept + 1, address - draft->head.start);
        while (kept < depth)
            open_call_at(draft, calls[++kept], address);
        open_depth = depth;
    }
}

void jitsym__object_function_describe(struct draft *draft, struct guest_name *name,
                                      const char *prefix, const struct unit *unit)
{
    open_whole_function(draft, name, prefix);
    if (unit) {
        add_function_lines(draft, unit);
        add_function_calls(draft, unit);
    }
}
