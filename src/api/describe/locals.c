#include "api/describe/parts.h"

#include "api/fields.h"

struct local {
    struct jitsym_variable given;
    uint32_t index, first_index; /* in the caller's array: its own, and its variable's first */
    uint16_t guest_register;
    bool is_in_zones;
};

struct locals {
    VECTOR(struct local);
    const char *array; /* for messages */
    const struct logger *log;
};

static bool suits_type(uint16_t size, uint16_t type)
{
    if (type == JITSYM_TYPE_POINTER || type == JITSYM_TYPE_STRING)
        return size == sizeof(void *);
    if (type == JITSYM_TYPE_FLOAT)
        return size == sizeof(float) || size == sizeof(double);
    return size && size <= LARGEST_VARIABLE && !(size & (size - 1));
}

/* NULL if it is sound. A guest's register has the type that the options gave it. */
static const char *fault_of_local(const struct local *local, size_t code_size, size_t deepest)
{
    const struct jitsym_variable *given = &local->given;
    if (given->flags &
        ~(JITSYM_VARIABLE_IN_MEMORY | JITSYM_VARIABLE_PARAMETER | JITSYM_VARIABLE_STALE))
        return "flags has unknown bits";
    if (given->start > given->end || given->end > code_size)
        return "end lies before its start, or past the block's end";
    if (given->offset && !(given->flags & JITSYM_VARIABLE_IN_MEMORY))
        return "offset needs JITSYM_VARIABLE_IN_MEMORY";
    if (given->depth > deepest)
        return "depth is that of no inlined call";
    if (local->guest_register)
        return NULL;
    if (given->type < JITSYM_TYPE_SIGNED || given->type > JITSYM_TYPE_STRING)
        return "type is no JITSYM_TYPE_ value";
    return suits_type(given->size, given->type) ? NULL : "size does not suit its type";
}

static uint16_t guest_register_named(const struct block_owner *owner, const char *name)
{
    for (size_t i = 0; i < owner->register_count; i++) {
        if (strcmp(owner->registers[i].name, name) == 0)
            return i + 1;
    }
    return 0;
}

static size_t deepest_call(const struct draft *draft)
{
    size_t deepest = 0;
    FOR_EACH (scope, &draft->scopes)
        deepest = scope->depth > deepest ? scope->depth : deepest;
    return deepest;
}

/* Leaves out those without code. */
static int take_locals(struct locals *locals, const struct jitsym_block *block, bool is_declared,
                       size_t deepest, const struct block_owner *owner)
{
    const struct logger *log = locals->log;
    const struct strided_array array = {locals->array, "variable_stride", block->variables,
                                        block->variable_stride, SMALLEST_VARIABLE};
    int error = jitsym__fields_array(array.name, array.items, "variable_count",
                                     block->variable_count, LIMIT_VARIABLES, log);
    for (uint32_t i = 0; !error && i < block->variable_count; i++) {
        struct local local = {.index = i};
        struct jitsym_variable *given = &local.given;
        error = jitsym__fields_take_element(given, sizeof *given, array, i, log);
        if (error)
            break;
        if (!given->name || !*given->name)
            return INVALID(log, "%s[%u].name is missing", array.name, i);
        if (is_declared)
            *given = (struct jitsym_variable){.name = given->name,
                                              .end = block->code_size,
                                              .type = given->type,
                                              .size = given->size};
        local.guest_register = given->depth ? 0 : guest_register_named(owner, given->name);
        const char *fault = fault_of_local(&local, block->code_size, deepest);
        if (fault)
            return INVALID(log, "%s[%u].%s", array.name, i, fault);
        error = jitsym__fields_text("the length of a variable's name", given->name, log);
        if (given->start < given->end)
            vector_push(locals, local);
    }
    return !error && locals->failed ? -ENOMEM : error;
}

static int compare_identities(const struct local *a, const struct local *b)
{
    int order = compare_u64(a->given.depth, b->given.depth);
    return order ? order : strcmp(a->given.name, b->given.name);
}

static int by_identity_and_start(const void *a, const void *b)
{
    const struct local *left = a;
    const struct local *right = b;
    int order = compare_identities(left, right);
    return order ? order : compare_u64(left->given.start, right->given.start);
}

static int by_first_index_and_start(const void *a, const void *b)
{
    const struct local *left = a;
    const struct local *right = b;
    return compare_u64((uint64_t)left->first_index << 32 | left->given.start,
                       (uint64_t)right->first_index << 32 | right->given.start);
}

static bool differ_in_type(const struct jitsym_variable *a, const struct jitsym_variable *b)
{
    return a->type != b->type || a->size != b->size;
}

/* Brings each variable's places together, and leaves the variables in the caller's order. */
static int group_locals(struct locals *locals, bool is_declared)
{
    vector_sort(locals, by_identity_and_start);
    struct local *all = locals->items;
    for (size_t first = 0, end; first < locals->count; first = end) {
        uint32_t first_index = all[first].index;
        bool is_in_zones = all[first].guest_register;
        for (end = first + 1; end < locals->count && !compare_identities(&all[first], &all[end]);
             end++) {
            if (all[end].given.start < all[end - 1].given.end && !is_declared)
                return INVALID(locals->log,
                               "%s[%u].start lies in the range of [%u], which has the same name",
                               locals->array, all[end].index, all[end - 1].index);
            first_index = all[end].index < first_index ? all[end].index : first_index;
            is_in_zones |= differ_in_type(&all[first].given, &all[end].given) && !is_declared;
        }
        for (size_t i = first; i < end; i++) {
            all[i].first_index = first_index;
            all[i].is_in_zones = is_in_zones;
        }
    }
    vector_sort(locals, by_first_index_and_start);
    return 0;
}

/* Returns how many places are in zones. */
static size_t draft_locals(struct draft *draft, const struct locals *locals)
{
    size_t in_zones = 0;
    uint32_t name = 0;
    FOR_EACH (local, locals) {
        const struct jitsym_variable *given = &local->given;
        if (local == locals->items || local->first_index != local[-1].first_index)
            name = jitsym__draft_new_string(draft, given->name);
        vector_push(&draft->variables,
                    (struct variable){given->start, given->end, name, given->offset, given->reg,
                                      given->depth, local->guest_register, given->type, given->size,
                                      given->flags | (local->is_in_zones ? VARIABLE_IN_ZONES : 0)});
        in_zones += local->is_in_zones;
    }
    draft->head.flags |= in_zones ? BLOCK_VARIABLES_IN_ZONES : 0;
    return in_zones;
}

int jitsym__locals_describe(struct draft *draft, const struct jitsym_block *given, bool is_declared,
                            const struct settings *settings)
{
    struct locals locals = {.array = is_declared ? "function.variables" : "block.variables",
                            .log = &settings->log};
    int error = take_locals(&locals, given, is_declared, deepest_call(draft), &settings->owner);
    if (!error)
        error = group_locals(&locals, is_declared);
    size_t in_zones = error ? 0 : draft_locals(draft, &locals);
    /* The writer goes through all of them for each scope and each zone. */
    uint64_t rounds = draft->scopes.count + (in_zones ? given->insn_count + 2 * in_zones : 0);
    if (!error && locals.count * rounds > LIMIT_VARIABLE_USES)
        error = LOG_FAILURE(locals.log, -E2BIG,
                            "variable_count times the block's parts is past the limit of %d",
                            LIMIT_VARIABLE_USES);
    vector_free(&locals);
    return error;
}
