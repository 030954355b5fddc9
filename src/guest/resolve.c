#include "guest/resolve.h"

#include "guest/details.h"
#include "guest/locate.h"
#include "guest/shapes.h"
#include "util/text.h"

struct resolver {
    struct draft *draft;
    struct locator locator;
    const struct jitsym_block *block;
    const struct jitsym_insn *insn;
    bool lists_instructions;
    /* Of the open stretch. */
    bool in_stretch, in_function, has_breakpoint;
    uint64_t function_start;
    const struct mapping *mapping;
    const struct module *module;
    uint64_t highest_pc;
    const struct instance *calls[LIMIT_INLINE_DEPTH + 1]; /* the open ones, by depth */
    size_t depth;
    struct statement_cursor statements;
};

static bool can_stop_here(const struct resolver *resolver)
{
    return !(resolver->block->flags & JITSYM_BLOCK_CONTINUES) &&
           !(resolver->insn->flags & JITSYM_INSN_CONTINUES);
}

static bool at_entry_point(const struct resolver *resolver, const struct place *place)
{
    return place->name && !place->offset && can_stop_here(resolver);
}

/* Whether the guest goes on past the function's body, in the same function. */
static bool skips_body(const struct resolver *resolver, const struct place *place, uint64_t body)
{
    const struct jitsym_insn *next = shapes_next_start(resolver->block, resolver->insn);
    uint64_t shift = place->pc - place->address;
    uint64_t address = next ? next->guest_pc - shift : 0;
    return address > body && address < place->function->end &&
           !shapes_has_neighbour(resolver->block, resolver->insn, body + shift);
}

/* Without debug info, that is the first instruction which every call runs. */
static bool at_local_entry(const struct resolver *resolver, const struct place *place)
{
    const struct symbol *function = place->function;
    return function && function->local_entry && can_stop_here(resolver) &&
           (place->offset == function->local_entry ||
            (!place->offset && !resolver->lists_instructions));
}

/* Whether a breakpoint on the function stops here: after the prologue, as a native one does. */
static inline bool at_function_body(const struct resolver *resolver, const struct place *place)
{
    const struct instance *function = place->function ? function_of(place->instance) : NULL;
    if (!function)
        return at_local_entry(resolver, place);
    if ((place->address > function->body && place->address != function->entry_point) ||
        !can_stop_here(resolver))
        return false;
    if (!resolver->lists_instructions)
        return place->address == function->entry_point || at_local_entry(resolver, place);
    return place->address == function->body ||
           (place->address >= function->entry_point && place->address < function->body &&
            skips_body(resolver, place, function->body));
}

static bool is_call_target(const struct resolver *resolver)
{
    if (!(resolver->block->flags & JITSYM_BLOCK_CALLED))
        return false;
    const struct jitsym_insn *first = resolver->block->insns;
    while (first < resolver->insn && first->flags & JITSYM_INSN_NO_PC)
        first++;
    return first == resolver->insn;
}

static void open_stretch(struct resolver *resolver, const struct place *place, uint32_t start)
{
    const char *prefix = resolver->locator.options->prefix;
    struct scope scope = {.start = start};
    uint32_t identity = place->identity;
    char storage[sizeof "guest-0x" + 2 * sizeof place->pc];
    if (place->name) {
        scope.flags = prefix ? place->flags & ~SCOPE_SHADOWS_HOST : place->flags;
    } else {
        scope.flags = SCOPE_UNNAMED | (is_call_target(resolver) ? SCOPE_CALLED : 0);
        identity = jitsym__locate_unnamed_identity(&resolver->locator, place);
        struct buffer name = BUFFER_IN(storage);
        put_text(&name, "guest-0x");
        jitsym__text_put_hex(&name,
                             module_finder_plain_address(&resolver->locator.guests, place->pc));
        put_u8(&name, 0);
    }
    scope.name =
        jitsym__draft_prefixed(resolver->draft, prefix, place->name ? place->name : storage);
    if (place->offset || !can_stop_here(resolver))
        scope.flags |= SCOPE_CONTINUES;
    /* See shadows_host(). Its unit will be C++, which its neighbours need not be. */
    if (scope.flags & SCOPE_SHADOWS_HOST && place->line && !place->offset)
        resolver->draft->head.flags |= BLOCK_STANDS_ALONE;
    uint32_t names = jitsym__details_names_without_code(resolver->draft, start);
    struct scope_detail *detail = jitsym__draft_open(resolver->draft, scope);
    detail->guest_offset = place->offset;
    detail->identity = identity;
    detail->module = place->function ? place->module->id : 0;
    /* Tools show a linkage name in place of the name, which would lose the prefix. */
    if (place->name && !prefix && is_mangled(place->symbol))
        detail->linkage = jitsym__draft_string(resolver->draft, place->symbol);
    jitsym__details_add_stretch(&resolver->locator, place);
    jitsym__details_add_start(resolver->draft, resolver->insn - resolver->block->insns, names);
    jitsym__details_add_module(resolver->draft, place);
}

/* 0 where no function is known. */
static uint64_t function_start_of(const struct place *place)
{
    if (place->name)
        return place->pc - place->offset;
    return place->unnamed_function ? place->pc - (place->address - place->unnamed_function->start)
                                   : 0;
}

static inline bool is_in_open_function(const struct resolver *resolver, const struct place *place)
{
    return resolver->in_stretch && resolver->in_function == (place->name != NULL) &&
           resolver->function_start == function_start_of(place) &&
           resolver->mapping == place->mapping && resolver->module == place->module;
}

/* gdb stops at a line once in each of its functions, so each copy of a statement needs its own. */
static bool repeats_statement(const struct resolver *resolver, const struct place *place)
{
    if (place->pc > resolver->highest_pc || !place->unit || !can_stop_here(resolver) ||
        !shapes_may_repeat(resolver->block, resolver->insn, resolver->highest_pc))
        return false;
    size_t index = jitsym__unit_first_statement(place->unit, place->address);
    return index < place->unit->statements.count &&
           place->unit->statements.items[index].address == place->address;
}

static void follow_function(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    bool at_body = at_function_body(resolver, place);
    bool is_same = is_in_open_function(resolver, place);
    /* gdb moves every breakpoint that lies before a function's body, so the body starts anew.
     * Without lines, it stops only where a symbol starts. */
    if (!is_same || at_entry_point(resolver, place) ||
        (at_body && (resolver->has_breakpoint || !place->unit)) ||
        repeats_statement(resolver, place)) {
        bool shares_start = resolver->in_stretch && resolver->insn[-1].host_offset == offset;
        open_stretch(resolver, place,
                     resolver->in_stretch ? offset : resolver->block->insns->host_offset);
        struct scope *opened = draft_scope(resolver->draft, 0);
        if (opened && shares_start && !is_same)
            opened->flags |= SCOPE_SHARES_START;
        resolver->in_stretch = true;
        resolver->in_function = place->name != NULL;
        resolver->has_breakpoint = false;
        resolver->function_start = function_start_of(place);
        resolver->mapping = place->mapping;
        resolver->module = place->module;
        resolver->highest_pc = 0;
        resolver->depth = 0;
    }
    if (at_body)
        jitsym__details_add_body(resolver->draft, offset);
    resolver->has_breakpoint |= at_body;
    resolver->highest_pc = place->pc > resolver->highest_pc ? place->pc : resolver->highest_pc;
}

static void open_inlined_call(struct resolver *resolver, struct instance *call,
                              const struct place *place, uint32_t start)
{
    struct draft *draft = resolver->draft;
    const char *name = jitsym__locate_readable(&resolver->locator, &call->name);
    name = is_mangled(name) ? call->source_name : name;
    /* Part of an inlined call can lie before its entry point. */
    uint32_t offset = place->address >= call->entry_point ? place->address - call->entry_point
                                                          : call->entry_point - place->address;
    const struct scope scope = {.start = start,
                                .name = jitsym__draft_string(draft, name),
                                .depth = call->depth,
                                .flags = offset || !can_stop_here(resolver) ? SCOPE_CONTINUES : 0};
    struct scope_detail *detail = jitsym__draft_open(draft, scope);
    detail->guest_offset = offset;
    detail->module = place->module->id;
    detail->call_file = locate_file(&resolver->locator, call->file);
    detail->call_line = call->line;
    if (is_mangled(call->name.symbol))
        detail->linkage = jitsym__draft_string(draft, call->name.symbol);
    detail->source_name = call->source_name == name
                              ? scope.name
                              : jitsym__draft_detail_string(draft, NULL, call->source_name);
    if (call->source_linkage)
        detail->source_linkage = jitsym__draft_detail_string(draft, NULL, call->source_linkage);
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
           (chain[kept + 1]->entry_point != place->address ||
            resolver->insn->flags & JITSYM_INSN_CONTINUES))
        kept++;
    if (kept < resolver->depth)
        jitsym__draft_close(resolver->draft, kept + 1, offset);

    for (size_t level = kept + 1; level <= depth; level++) {
        open_inlined_call(resolver, chain[level], place, offset);
        resolver->calls[level] = chain[level];
    }
    resolver->depth = depth;
}

/* A module's statements become marks. */
static inline void mark_statements(struct resolver *resolver, const struct place *place,
                                   uint32_t offset)
{
    if (place->unit && can_stop_here(resolver))
        resolver->has_breakpoint |= jitsym__details_add_statements(
            &resolver->locator, &resolver->statements, place, offset);
}

static void follow_line(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    mark_statements(resolver, place, offset);
    bool has_marks = place->unit && resolver->lists_instructions;
    bool statement = place->statement || (!has_marks && at_entry_point(resolver, place));
    statement &= can_stop_here(resolver);
    /* The caller's statements are rows, but the row at an offset belongs to its last instruction.
     */
    if (statement && place->line && shapes_has_no_code(resolver->block, resolver->insn))
        jitsym__details_add_line(resolver->draft, place, offset);
    draft_line(resolver->draft, offset, place->line, place->file, statement);
}

/* One at the very end of the block has no address. It stops at the last one that has code. */
static void follow_trailing(struct resolver *resolver, const struct place *place, uint32_t offset)
{
    if (!resolver->block->name && is_in_open_function(resolver, place) &&
        at_function_body(resolver, place))
        jitsym__details_add_body(resolver->draft, offset);
    mark_statements(resolver, place, offset);
    if (place->statement && place->line && can_stop_here(resolver))
        jitsym__details_add_line(resolver->draft, place, offset);
}

/*
 * For a plain instruction whose place is as that of the one before, but for its address: whether it
 * adds anything to the draft. Most do not.
 */
static bool is_eventful(const struct resolver *resolver, const struct place *place)
{
    const struct unit *unit = place->unit;
    size_t next = resolver->statements.next;
    if (!resolver->lists_instructions || place->pc <= resolver->highest_pc ||
        resolver->statements.unit != unit || resolver->statements.address >= place->address ||
        (next < unit->statements.count && unit->statements.items[next].address <= place->address))
        return true;
    const struct instance *function = function_of(place->instance);
    if (function && place->address <= function->body)
        return true;
    for (size_t level = 1; level <= resolver->depth; level++) {
        if (resolver->calls[level]->entry_point == place->address)
            return true;
    }
    return false;
}

static void resolve(struct guest_set *guests, const void *cpu, const struct mapping *only_mapping,
                    const struct jitsym_block *block, bool lists_instructions, struct draft *draft,
                    const struct guest_options *options)
{
    struct resolver resolver; /* its array stays unset, for speed */
    resolver.draft = draft;
    resolver.locator = (struct locator){draft, options, .only_mapping = only_mapping};
    if (guests)
        resolver.locator.guests =
            jitsym__module_finder_begin(guests, block->space, cpu, options->log);
    resolver.block = block;
    resolver.lists_instructions = lists_instructions;
    resolver.in_stretch = resolver.in_function = resolver.has_breakpoint = false;
    resolver.statements = (struct statement_cursor){0};
    resolver.function_start = resolver.depth = 0;
    resolver.mapping = NULL;
    resolver.module = NULL;
    resolver.highest_pc = 0;

    uint32_t last_offset = 0;
    struct place place = {0};
    for (const struct jitsym_insn *insn = block->insns; insn < block->insns + block->insn_count;
         insn++) {
        resolver.insn = insn;
        if (insn->flags & JITSYM_INSN_NO_PC) {
            place = (struct place){0};
        } else {
            bool is_alike = jitsym__locate(&resolver.locator, insn->guest_pc, &place);
            if (insn->host_offset == block->code_size && resolver.in_stretch) {
                follow_trailing(&resolver, &place, last_offset);
                continue;
            }
            last_offset = insn->host_offset;
            if (is_alike && !insn->flags && !is_eventful(&resolver, &place)) {
                resolver.highest_pc = place.pc;
                continue;
            }
            if (!block->name)
                follow_function(&resolver, &place, insn->host_offset);
            else if (!resolver.in_stretch)
                jitsym__details_add_module(draft, &place);
            resolver.in_stretch = true;
        }
        if (!block->inline_count && (resolver.depth || (place.instance && place.instance->depth)))
            follow_calls(&resolver, &place, insn->host_offset);
        follow_line(&resolver, &place, insn->host_offset);
        if (insn->flags & JITSYM_INSN_STALE_REGISTERS)
            draft->head.flags |= BLOCK_STALE_REGISTERS;
    }
    if (resolver.locator.guests.is_out_of_memory)
        draft_out_of_memory(draft);
}

void jitsym__resolve(struct guest_set *guests, const void *cpu, const struct jitsym_block *block,
                     bool lists_instructions, struct draft *draft,
                     const struct guest_options *options)
{
    resolve(guests, cpu, NULL, block, lists_instructions, draft, options);
}

void jitsym__resolve_in_module(struct module *module, uint64_t bias,
                               const struct jitsym_block *block, struct draft *draft,
                               const struct guest_options *options)
{
    resolve(NULL, NULL, &(struct mapping){.module = module, .bias = bias}, block, true, draft,
            options);
}
