#include "guest/resolve.h"

#include "util/text.h"

/* All that is known of one guest PC. */
struct place {
    uint64_t pc;
    const char *name, *symbol; /* of its function; NULL if unknown */
    uint64_t offset;           /* from the function's entry */
    uint32_t identity, module;
    uint16_t flags;
    const char *file;
    uint32_t line;
    bool statement;
    uint64_t address; /* at link time */
    struct inlined_call *call;
};

struct resolver {
    struct draft *draft;
    const struct guest_options *options;
    struct guest_view guests;
    const struct mapping *only_mapping; /* in place of `guests`, unless it is NULL */
    const struct jitsym_block *block;
    bool in_stretch, in_function;
    uint64_t function_start;
    const struct inlined_call *calls[LIMIT_INLINE_DEPTH + 1]; /* the open ones, by depth */
    size_t depth;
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
    place->module = module->id;
    place->flags = module->symbols.has_cxx ? SCOPE_CXX : 0;
    struct symbol *function = jitsym__symbols_find(&module->symbols, place->address);
    if (function) {
        place->name = readable(resolver, &function->name);
        place->symbol = function->name.symbol;
        place->offset = place->address - function->start;
        place->identity = identity_of(function->start);
        place->flags |= function->shadows_host ? SCOPE_SHADOWS_HOST : 0;
    }

    const struct unit *unit;
    if (module_find_unit(module, place->address, resolver->options->log, &unit) != 0)
        draft_out_of_memory(resolver->draft);
    const struct guest_line *line = unit ? jitsym__unit_line(unit, place->address) : NULL;
    if (line) {
        place->file = line->file;
        place->line = line->line;
        place->statement = line->statement && line->address == place->address;
        place->call = jitsym__unit_call(unit, place->address);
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
        place->module = 0;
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

static void open_stretch(const struct resolver *resolver, const struct place *place, uint32_t start)
{
    const char *prefix = resolver->options->prefix;
    struct scope scope = {
        .start = start, .guest_offset = place->offset, .identity = place->identity};
    char storage[sizeof "guest-0x" + 2 * sizeof place->pc];
    if (place->name) {
        scope.module = place->module;
        scope.flags = prefix ? place->flags & ~SCOPE_SHADOWS_HOST : place->flags;
    } else {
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
    jitsym__draft_open(resolver->draft, &scope);
}

static void follow_function(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    uint64_t start = place->name ? place->pc - place->offset : 0;
    if (resolver->in_stretch && resolver->in_function == (place->name != NULL) &&
        resolver->function_start == start && !at_function_entry(resolver, place))
        return;
    open_stretch(resolver, place,
                 resolver->in_stretch ? offset : resolver->block->insns->host_offset);
    resolver->in_stretch = true;
    resolver->in_function = place->name != NULL;
    resolver->function_start = start;
    resolver->depth = 0;
}

static void open_call(const struct resolver *resolver, struct inlined_call *call,
                      const struct place *place, uint32_t start)
{
    struct draft *draft = resolver->draft;
    const char *name = readable(resolver, &call->name);
    uint64_t address = place->address;
    struct scope scope = {
        .start = start,
        .name = jitsym__draft_string(draft, is_mangled(name) && call->short_name ? call->short_name
                                                                                 : name),
        /* Part of an inlined call can lie before its entry. */
        .guest_offset = address >= call->entry ? address - call->entry : call->entry - address,
        .call_file = jitsym__draft_string(draft, call->call_file),
        .call_line = call->call_line,
        .depth = call->depth,
        .module = place->module,
    };
    if (is_mangled(call->name.symbol))
        scope.linkage = jitsym__draft_string(draft, call->name.symbol);
    if (scope.guest_offset || !has_entries(resolver))
        scope.flags |= SCOPE_CONTINUES;
    jitsym__draft_open(draft, &scope);
}

/* Returns whether an inlined call begins here. */
static bool follow_calls(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    struct inlined_call *chain[LIMIT_INLINE_DEPTH + 1];
    size_t depth = place->call ? place->call->depth : 0;
    struct inlined_call *call = place->call;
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

    bool entered = false;
    for (size_t level = kept + 1; level <= depth; level++) {
        open_call(resolver, chain[level], place, offset);
        resolver->calls[level] = chain[level];
        entered |= chain[level]->entry == place->address;
    }
    resolver->depth = depth;
    return entered;
}

static void resolve(struct guest_view guests, const struct mapping *only_mapping,
                    const struct jitsym_block *block, struct draft *draft,
                    const struct guest_options *options)
{
    struct resolver resolver; /* its array stays unset, for speed */
    resolver.draft = draft;
    resolver.options = options;
    resolver.guests = guests;
    resolver.only_mapping = only_mapping;
    resolver.block = block;
    resolver.in_stretch = resolver.in_function = false;
    resolver.function_start = resolver.depth = 0;

    for (const struct jitsym_insn *insn = block->insns; insn < block->insns + block->insn_count;
         insn++) {
        struct place place = {0};
        if (!(insn->flags & JITSYM_INSN_NO_PC)) {
            place = locate(&resolver, insn->guest_pc);
            if (!block->name)
                follow_function(&resolver, &place, insn->host_offset);
        }
        bool statement = follow_calls(&resolver, &place, insn->host_offset) || place.statement ||
                         at_function_entry(&resolver, &place);
        if (place.line)
            jitsym__draft_file(draft, place.file);
        jitsym__draft_line(draft, insn->host_offset, place.line,
                           statement && has_entries(&resolver));
    }
}

void jitsym__resolve(const struct guest_set *guests, const struct jitsym_block *block,
                     struct draft *draft, const struct guest_options *options)
{
    resolve(jitsym__guest_set_view(guests, block->space), NULL, block, draft, options);
}

void jitsym__resolve_in_module(struct module *module, const struct jitsym_block *block,
                               struct draft *draft, const struct guest_options *options)
{
    resolve((struct guest_view){0}, &(struct mapping){.module = module}, block, draft, options);
}
