#include "api/describe/parts.h"

#include "api/fields.h"

struct numbered_call {
    struct jitsym_inline call;
    size_t index; /* in the caller's array */
};

typedef VECTOR(struct numbered_call) call_vector;

static int check_call(const struct jitsym_inline *call, size_t index, size_t code_size,
                      const struct logger *log)
{
    if (!call->name || !*call->name)
        return INVALID(log, "block.inlines[%zu].name is missing", index);
    if (call->flags & ~JITSYM_INLINE_CONTINUES || call->reserved)
        return INVALID(log, "block.inlines[%zu].flags or its reserved field has unknown bits",
                       index);
    if (!call->depth)
        return INVALID(log, "block.inlines[%zu].depth is 0; the outermost calls have 1", index);
    if (call->start > call->end || call->end > code_size)
        return INVALID(
            log,
            "block.inlines[%zu].end is %u: before its start at %u, or past the end of %zu bytes",
            index, call->end, call->start, code_size);
    int error = jitsym__fields_text("the length of a name in block.inlines", call->name, log);
    if (!error && call->call_file)
        error =
            jitsym__fields_text("the length of a call_file in block.inlines", call->call_file, log);
    return error;
}

/* Leaves out those without code. */
static int take_calls(call_vector *calls, const struct jitsym_block *given,
                      const struct logger *log)
{
    const struct strided_array array = {"block.inlines", "block.inline_stride", given->inlines,
                                        given->inline_stride, SMALLEST_INLINE};
    int error = jitsym__fields_array(array.name, array.items, "block.inline_count",
                                     given->inline_count, LIMIT_INSNS, log);
    if (!error && !given->name)
        return INVALID(log, "block.inlines needs block.name");
    for (size_t i = 0; !error && i < given->inline_count; i++) {
        struct jitsym_inline call;
        error = jitsym__fields_take_element(&call, sizeof call, array, i, log);
        if (!error)
            error = check_call(&call, i, given->code_size, log);
        if (!error && call.start < call.end)
            vector_push(calls, (struct numbered_call){call, i});
    }
    return !error && calls->failed ? -ENOMEM : error;
}

static int parents_first(const void *a, const void *b)
{
    const struct numbered_call *left = a;
    const struct numbered_call *right = b;
    int order = compare_u64((uint64_t)left->call.start << 32 | left->call.depth,
                            (uint64_t)right->call.start << 32 | right->call.depth);
    return order ? order : compare_u64(left->index, right->index);
}

/* Code before the block's first line belongs to no call. */
static void open_inlined(struct draft *draft, const struct jitsym_inline *call,
                         uint32_t entry_point)
{
    bool continues = call->flags & JITSYM_INLINE_CONTINUES;
    const struct scope scope = {.start = call->start > entry_point ? call->start : entry_point,
                                .name = jitsym__draft_string(draft, call->name),
                                .depth = call->depth,
                                .flags = continues ? SCOPE_CONTINUES : 0};
    struct scope_detail *detail = jitsym__draft_open(draft, scope);
    detail->guest_offset = continues ? call->start : 0;
    detail->call_file = jitsym__draft_file(draft, call->call_file);
    detail->call_line = call->call_line;
}

static int nest_calls(struct draft *draft, const call_vector *calls, uint32_t entry_point,
                      const struct logger *log)
{
    uint32_t ends[LIMIT_INLINE_DEPTH + 1] = {UINT32_MAX};
    size_t depth = 0;
    FOR_EACH (each, calls) {
        const struct jitsym_inline *call = &each->call;
        for (; depth && ends[depth] <= call->start; depth--)
            jitsym__draft_close(draft, depth,
                                ends[depth] > entry_point ? ends[depth] : entry_point);
        if (call->depth <= depth)
            return INVALID(log, "block.inlines[%zu].start lies in another call of its depth",
                           each->index);
        if (call->depth > depth + 1 || call->end > ends[depth])
            return INVALID(log,
                           "block.inlines[%zu].depth is %u, but no call of depth %u holds it from "
                           "start to end",
                           each->index, call->depth, call->depth - 1);
        if (jitsym__fields_limit("the depth of block.inlines", call->depth, LIMIT_INLINE_DEPTH,
                                 log))
            return -E2BIG;
        open_inlined(draft, call, entry_point);
        ends[++depth] = call->end;
    }
    for (; depth; depth--)
        jitsym__draft_close(draft, depth, ends[depth] > entry_point ? ends[depth] : entry_point);
    return 0;
}

int jitsym__inlines_describe(struct draft *draft, const struct jitsym_block *given,
                             const struct logger *log)
{
    const struct scope *function = draft_scope(draft, 0);
    uint32_t entry_point = function ? function->start : 0;
    call_vector calls = {0};
    int error = take_calls(&calls, given, log);
    if (!error) {
        vector_sort(&calls, parents_first);
        error = nest_calls(draft, &calls, entry_point, log);
    }
    vector_free(&calls);
    return error;
}
