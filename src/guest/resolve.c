#include "guest/resolve.h"

#include "core/text.h"

struct place {
    struct guest *guest;
    uint64_t address; /* at link time */
    struct symbol *function;
    const struct guest_line *line;
    struct inlined_call *call;
};

struct resolver {
    struct draft *draft;
    const struct logger *log;
    bool in_stretch;
    const struct symbol *function; /* of the open stretch */
    const struct inlined_call *calls[LIMIT_INLINE_DEPTH + 1]; /* the open ones, by depth */
    size_t depth;
};

static struct place locate(const struct resolver *resolver, const struct guest_set *guests,
                           uint64_t pc)
{
    struct place place = {.guest = jitsym__guests_find(guests, pc)};
    if (!place.guest)
        return place;
    place.address = pc - place.guest->bias;
    place.function = jitsym__symbols_find(&place.guest->symbols, place.address);

    struct guest_source *source = place.guest->source;
    const struct unit *unit = NULL;
    if (source->find_unit && source->find_unit(source, place.address, resolver->log, &unit) != 0)
        draft_out_of_memory(resolver->draft);
    if (unit) {
        place.line = jitsym__unit_line(unit, place.address);
        place.call = jitsym__unit_call(unit, place.address);
    }
    return place;
}

static void open_function(struct draft *draft, struct scope scope, struct guest_name *name,
                          const char *short_name, uint64_t entry, const struct place *place)
{
    const char *readable = jitsym__readable_name(name);
    if (readable == name->symbol && short_name)
        readable = short_name;
    if (!readable)
        draft_out_of_memory(draft);
    scope.name = jitsym__draft_string(draft, readable);
    if (is_mangled(name->symbol))
        scope.linkage = jitsym__draft_string(draft, name->symbol);

    /* Part of an inlined call can lie before its entry. */
    scope.guest_offset = place->address >= entry ? place->address - entry : entry - place->address;
    scope.flags |= SCOPE_FROM_GUEST;
    if (place->address != entry)
        scope.flags |= SCOPE_CONTINUES;
    if (place->guest->symbols.has_cxx)
        scope.flags |= SCOPE_CXX;
    jitsym__draft_open(draft, &scope);
}

static void open_unknown_code(struct draft *draft, uint32_t offset, uint64_t pc)
{
    /* Written in place: the draft would remember the address of a temporary. */
    struct scope scope = {.start = offset, .name = draft->strings.size};
    put_text(&draft->strings, "guest-0x");
    jitsym__put_hex(&draft->strings, pc);
    put_u8(&draft->strings, 0);
    jitsym__draft_open(draft, &scope);
}

static bool at_function_entry(const struct place *place)
{
    return place->function && place->function->start == place->address;
}

static void follow_function(struct resolver *resolver, const struct place *place, uint64_t pc,
                            uint32_t offset)
{
    if (resolver->in_stretch && place->function == resolver->function && !at_function_entry(place))
        return;
    resolver->in_stretch = true;
    resolver->function = place->function;
    resolver->depth = 0;
    if (!place->function) {
        open_unknown_code(resolver->draft, offset, pc);
        return;
    }
    struct scope scope = {
        .start = offset,
        .identity = (uint32_t)(place->function->start ^ place->function->start >> 32),
        .flags = place->function->shadows_host ? SCOPE_SHADOWS_HOST : 0,
    };
    open_function(resolver->draft, scope, &place->function->name, NULL, place->function->start, place);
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
        call = chain[level];
        struct scope scope = {.start = offset,
                              .call_file = jitsym__draft_string(resolver->draft, call->call_file),
                              .call_line = call->call_line,
                              .depth = level};
        open_function(resolver->draft, scope, &call->name, call->short_name, call->entry, place);
        resolver->calls[level] = call;
        entered |= call->entry == place->address;
    }
    resolver->depth = depth;
    return entered;
}

static void follow_line(struct draft *draft, const struct place *place, uint32_t offset,
                        bool at_entry)
{
    const struct guest_line *line = place->line;
    if (line)
        jitsym__draft_line(draft, offset, line->file, line->line,
                           at_entry || (line->statement && line->address == place->address));
    else
        jitsym__draft_line(draft, offset, NULL, 0, false);
}

void jitsym__resolve(const struct guest_set *guests, const struct jitsym_block *block,
                     struct draft *draft, const struct logger *log)
{
    struct resolver resolver; /* its array stays unset, for speed */
    resolver.draft = draft;
    resolver.log = log;
    resolver.in_stretch = false;
    resolver.function = NULL;
    resolver.depth = 0;

    uint32_t entry = block->insns->host_offset;
    if (block->name) {
        struct scope whole = {.start = entry, .name = jitsym__draft_string(draft, block->name)};
        jitsym__draft_open(draft, &whole);
    }
    for (size_t i = 0; i < block->insn_count; i++) {
        const struct jitsym_insn *insn = &block->insns[i];
        struct place place = {0};
        if (!(insn->flags & JITSYM_INSN_NO_PC)) {
            place = locate(&resolver, guests, insn->guest_pc);
            if (!block->name)
                follow_function(&resolver, &place, insn->guest_pc,
                                resolver.in_stretch ? insn->host_offset : entry);
        }
        bool entered_call = follow_calls(&resolver, &place, insn->host_offset);
        follow_line(draft, &place, insn->host_offset, entered_call || at_function_entry(&place));
    }
}
