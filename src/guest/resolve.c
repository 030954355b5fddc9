#include "guest/resolve.h"

#include "guest/details.h"
#include "guest/listing.h"
#include "util/text.h"

struct resolver {
    struct draft *draft;
    const struct guest_options *options;
    struct guest_view guests;
    const struct mapping *only_mapping; /* in place of `guests`, unless it is NULL */
    const struct jitsym_block *block;
    const struct jitsym_insn *insn;
    bool lists_instructions;
    /* Of the open stretch. */
    bool in_stretch, in_function, has_breakpoint;
    uint64_t function_start;
    const struct mapping *mapping;
    const struct instance *calls[LIMIT_INLINE_DEPTH + 1]; /* the open ones, by depth */
    size_t depth;
    struct statement_cursor statements;
};

static uint32_t identity_of(uint64_t function_start)
{
    return (uint32_t)(function_start ^ function_start >> 32);
}

static const char *readable(const struct resolver *resolver, struct guest_name *name)
{
    const char *text = jitsym__name_readable(name);
    if (!text)
        draft_out_of_memory(resolver->draft);
    return text ? text : name->symbol;
}

static void ask_module(const struct resolver *resolver, const struct mapping *mapping,
                       struct place *place)
{
    const struct module *module = mapping->module;
    place->address = place->pc - mapping->bias;
    place->mapping = mapping;
    place->module = module;
    place->flags = module->symbols.has_cxx ? SCOPE_CXX : 0;
    struct symbol *function = jitsym__symbols_find(&module->symbols, place->address);
    if (function) {
        place->function = function;
        place->name = readable(resolver, &function->name);
        place->symbol = function->name.symbol;
        place->offset = place->address - function->start;
        place->identity = identity_of(function->start);
        place->flags |= function->shadows_host ? SCOPE_SHADOWS_HOST : 0;
    } else {
        const struct range *bounds =
            vector_last_at_or_below(&module->unnamed_functions, place->address);
        place->unnamed_function = bounds && place->address < bounds->end ? bounds : NULL;
    }

    if (!resolver->options->shows_listing &&
        module_find_unit(module, place->address, resolver->options->log, &place->unit) != 0)
        draft_out_of_memory(resolver->draft);
    const struct guest_line *line = place->unit ? unit_line(place->unit, place->address) : NULL;
    if (line) {
        place->file = line->file;
        place->line = line->line;
        place->instance = jitsym__unit_instance(place->unit, place->address);
        place->flags |= place->unit->has_scoped_names ? SCOPE_CXX : 0;
    }
}

static bool is_usable(const char *text)
{
    return text && *text && strnlen(text, LIMIT_NAME_LENGTH + 1) <= LIMIT_NAME_LENGTH;
}

static void ask_caller(const struct resolver *resolver, struct place *place)
{
    const struct guest_options *options = resolver->options;
    struct jitsym_place answer = {.struct_size = sizeof answer, .function_start = place->pc};
    options->resolve(options->resolve_data, resolver->block->space, place->pc, &answer);
    if (is_usable(answer.function) && answer.function_start <= place->pc) {
        place->name = place->symbol = answer.function;
        place->offset = place->pc - answer.function_start;
        place->identity = identity_of(answer.function_start);
        place->flags = is_mangled(answer.function) ? SCOPE_CXX : 0;
    }
    if (!place->line && is_usable(answer.file)) {
        place->file = answer.file;
        place->line = answer.line;
        /* A resolver knows no statements, so each change of line counts as one. */
        place->statement = !jitsym__draft_is_at_line(resolver->draft, place->line);
    }
}

static struct place locate(struct resolver *resolver, uint64_t pc)
{
    struct place place = {.pc = pc};
    const struct mapping *mapping = resolver->only_mapping
                                        ? resolver->only_mapping
                                        : jitsym__guest_set_find(&resolver->guests, pc);
    if (mapping)
        ask_module(resolver, mapping, &place);
    if (!place.name && resolver->options->resolve)
        ask_caller(resolver, &place);
    if (resolver->options->listing &&
        jitsym__guest_listing_locate(resolver->options, resolver->block->space, &place) != 0)
        draft_out_of_memory(resolver->draft);
    return place;
}

static bool has_entries(const struct resolver *resolver)
{
    return !(resolver->block->flags & JITSYM_BLOCK_CONTINUES);
}

static bool at_function_entry(const struct resolver *resolver, const struct place *place)
{
    return place->name && !place->offset && has_entries(resolver);
}

/* Whether the next instruction lies past the function's body, in the same function. */
static bool skips_body(const struct resolver *resolver, const struct place *place, uint64_t body)
{
    const struct jitsym_insn *next = resolver->insn + 1;
    const struct jitsym_insn *end = resolver->block->insns + resolver->block->insn_count;
    while (next < end && next->flags & JITSYM_INSN_NO_PC)
        next++;
    uint64_t address = next < end ? next->guest_pc - place->pc + place->address : 0;
    return address > body && address < place->function->end;
}

/* Whether a breakpoint on the function stops here: after the prologue, as a native one does. */
static bool at_function_body(const struct resolver *resolver, const struct place *place)
{
    const struct instance *function = place->function ? function_of(place->instance) : NULL;
    if (!function || !has_entries(resolver))
        return false;
    if (!resolver->lists_instructions)
        return place->address == function->entry;
    return place->address == function->body ||
           (place->address >= function->entry && place->address < function->body &&
            skips_body(resolver, place, function->body));
}

static void open_stretch(const struct resolver *resolver, const struct place *place, uint32_t start)
{
    const char *prefix = resolver->options->prefix;
    struct scope scope = {
        .start = start, .guest_offset = place->offset, .identity = place->identity};
    char storage[sizeof "guest-0x" + 2 * sizeof place->pc];
    if (place->name) {
        scope.module = place->function ? place->module->id : 0;
        scope.flags = prefix ? place->flags & ~SCOPE_SHADOWS_HOST : place->flags;
    } else {
        scope.flags = SCOPE_UNNAMED;
        struct buffer name = BUFFER_IN(storage);
        put_text(&name, "guest-0x");
        jitsym__text_put_hex(&name, place->pc);
        put_u8(&name, 0);
    }
    scope.name =
        jitsym__draft_prefixed(resolver->draft, prefix, place->name ? place->name : storage);
    /* Tools show a linkage name in place of the name, which would lose the prefix. */
    if (place->name && !prefix && is_mangled(place->symbol))
        scope.linkage = jitsym__draft_string(resolver->draft, place->symbol);
    if (place->offset || !has_entries(resolver))
        scope.flags |= SCOPE_CONTINUES;
    /* See shadows_host(). Its unit will be C++, which its neighbours need not be. */
    if (scope.flags & SCOPE_SHADOWS_HOST && place->line && !place->offset)
        resolver->draft->block_flags |= BLOCK_STANDS_ALONE;
    jitsym__draft_open(resolver->draft, &scope);
    jitsym__details_add_stretch(resolver->draft, place, prefix);
    jitsym__details_add_module(resolver->draft, place);
}

/* 0 where no function is known. */
static uint64_t function_start_of(const struct place *place)
{
    if (place->name)
        return place->pc - place->offset;
    return place->unnamed_function ? place->unnamed_function->start + place->mapping->bias : 0;
}

static void follow_function(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    uint64_t start = function_start_of(place);
    bool at_body = at_function_body(resolver, place);
    /* gdb moves every breakpoint that lies before a function's body, so the body starts anew. */
    if (!resolver->in_stretch || resolver->in_function != (place->name != NULL) ||
        resolver->function_start != start || resolver->mapping != place->mapping ||
        at_function_entry(resolver, place) || (at_body && resolver->has_breakpoint)) {
        open_stretch(resolver, place,
                     resolver->in_stretch ? offset : resolver->block->insns->host_offset);
        resolver->in_stretch = true;
        resolver->in_function = place->name != NULL;
        resolver->has_breakpoint = false;
        resolver->function_start = start;
        resolver->mapping = place->mapping;
        resolver->depth = 0;
    }
    if (at_body)
        jitsym__details_add_body(resolver->draft, offset);
    resolver->has_breakpoint |= at_body;
}

static void open_inlined_call(const struct resolver *resolver, struct instance *call,
                              const struct place *place, uint32_t start)
{
    struct draft *draft = resolver->draft;
    const char *name = readable(resolver, &call->name);
    uint64_t address = place->address;
    struct scope scope = {
        .start = start,
        .name = jitsym__draft_string(draft, is_mangled(name) ? call->source_name : name),
        /* Part of an inlined call can lie before its entry. */
        .guest_offset = address >= call->entry ? address - call->entry : call->entry - address,
        .call_file = jitsym__draft_string(draft, call->file),
        .call_line = call->line,
        .depth = call->depth,
        .module = place->module->id,
    };
    if (is_mangled(call->name.symbol))
        scope.linkage = jitsym__draft_string(draft, call->name.symbol);
    if (scope.guest_offset || !has_entries(resolver))
        scope.flags |= SCOPE_CONTINUES;
    jitsym__draft_open(draft, &scope);
    jitsym__details_add_call(draft, call);
}

static void follow_calls(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    struct instance *chain[LIMIT_INLINE_DEPTH + 1];
    size_t depth = place->instance ? place->instance->depth : 0;
    struct instance *call = place->instance;
    for (size_t level = depth; level; level--) {
        chain[level] = call;
        call -= call->caller;
    }

    size_t kept = 0;
    while (kept < depth && kept < resolver->depth && resolver->calls[kept + 1] == chain[kept + 1] &&
           chain[kept + 1]->entry != place->address)
        kept++;
    if (kept < resolver->depth)
        jitsym__draft_close(resolver->draft, kept + 1, offset);

    for (size_t level = kept + 1; level <= depth; level++) {
        open_inlined_call(resolver, chain[level], place, offset);
        resolver->calls[level] = chain[level];
    }
    resolver->depth = depth;
}

static void follow_line(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    /* A module's statements become marks, and the caller's are rows. */
    if (place->unit && has_entries(resolver))
        resolver->has_breakpoint |= jitsym__details_add_statements(
            resolver->draft, &resolver->statements, place, offset, resolver->only_mapping);
    bool has_marks = place->unit && resolver->lists_instructions;
    bool statement = place->statement || (!has_marks && at_function_entry(resolver, place));
    if (place->line)
        jitsym__draft_file(resolver->draft, place->file);
    jitsym__draft_line(resolver->draft, offset, place->line, statement && has_entries(resolver));
}

static void resolve(struct guest_view guests, const struct mapping *only_mapping,
                    const struct jitsym_block *block, bool lists_instructions, struct draft *draft,
                    const struct guest_options *options)
{
    struct resolver resolver; /* its array stays unset, for speed */
    resolver.draft = draft;
    resolver.options = options;
    resolver.guests = guests;
    resolver.only_mapping = only_mapping;
    resolver.block = block;
    resolver.lists_instructions = lists_instructions;
    resolver.in_stretch = resolver.in_function = resolver.has_breakpoint = false;
    resolver.statements = (struct statement_cursor){0};
    resolver.function_start = resolver.depth = 0;
    resolver.mapping = NULL;

    for (const struct jitsym_insn *insn = block->insns; insn < block->insns + block->insn_count;
         insn++) {
        struct place place = {0};
        resolver.insn = insn;
        if (!(insn->flags & JITSYM_INSN_NO_PC)) {
            place = locate(&resolver, insn->guest_pc);
            if (!block->name)
                follow_function(&resolver, &place, insn->host_offset);
            else if (!resolver.in_stretch)
                jitsym__details_add_module(draft, &place);
            resolver.in_stretch = true;
        }
        if (!block->inline_count)
            follow_calls(&resolver, &place, insn->host_offset);
        follow_line(&resolver, &place, insn->host_offset);
        if (insn->flags & JITSYM_INSN_STALE_REGISTERS)
            draft->block_flags |= BLOCK_STALE_REGISTERS;
    }
}

void jitsym__resolve(const struct guest_set *guests, const struct jitsym_block *block,
                     bool lists_instructions, struct draft *draft,
                     const struct guest_options *options)
{
    resolve(jitsym__guest_set_view(guests, block->space), NULL, block, lists_instructions, draft,
            options);
}

void jitsym__resolve_in_module(struct module *module, uint64_t bias,
                               const struct jitsym_block *block, struct draft *draft,
                               const struct guest_options *options)
{
    resolve((struct guest_view){0}, &(struct mapping){.module = module, .bias = bias}, block, true,
            draft, options);
}
