#include "tool/inject/sample.h"

/* Newer than some systems' headers. */
enum {
    RECORD_CALLCHAIN_DEFERRED = 22,
    CONTEXT_USER_DEFERRED = -640, /* in a call chain, before a cookie */
    FORMAT_LOST = 1 << 4,
    BRANCH_HW_INDEX = 1 << 17,
    BRANCH_COUNTERS = 1 << 19
};

struct walk {
    const struct event *sample;
    struct cursor rest;
    address_visitor *visit;
    void *context;
};

static void visit_words(struct walk *walk, uint64_t count, enum address_role role)
{
    for (; count && bytes_left(&walk->rest) >= sizeof(uint64_t); count--) {
        size_t offset = walk->rest.at - walk->sample->start;
        walk->visit(walk->context, offset, take_u64(&walk->rest), role);
    }
}

static void skip_words(struct walk *walk, uint64_t count)
{
    take_array(&walk->rest, count, sizeof(uint64_t));
}

static void visit_call_chain(struct walk *walk)
{
    for (uint64_t count = take_u64(&walk->rest);
         count && bytes_left(&walk->rest) >= sizeof(uint64_t); count--) {
        struct cursor next = walk->rest;
        if (take_u64(&next) == (uint64_t)CONTEXT_USER_DEFERRED) {
            skip_words(walk, count);
            return;
        }
        visit_words(walk, 1, ADDRESS_EXACT);
    }
}

static void skip_counter_values(struct walk *walk, uint64_t format)
{
    uint64_t count = format & PERF_FORMAT_GROUP ? take_u64(&walk->rest) : 1;
    skip_words(walk, __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                    PERF_FORMAT_TOTAL_TIME_RUNNING)));
    size_t words = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST));
    take_array(&walk->rest, count, words * sizeof(uint64_t));
}

static void visit_branches(struct walk *walk, uint64_t branch_type)
{
    uint64_t count = take_u64(&walk->rest);
    skip_words(walk, branch_type & BRANCH_HW_INDEX ? 1 : 0);
    for (uint64_t i = 0; i < count && !walk->rest.overrun; i++) {
        visit_words(walk, 2, ADDRESS_EXACT);
        skip_words(walk, 1);
    }
    skip_words(walk, branch_type & BRANCH_COUNTERS ? count : 0);
}

/* Only as much of the stack counts as the size after it says was copied. */
static void visit_stack(struct walk *walk)
{
    struct cursor stack = take_part(&walk->rest, take_u64(&walk->rest));
    uint64_t copied = take_u64(&walk->rest);
    walk->rest = stack;
    visit_words(walk, copied / sizeof(uint64_t), ADDRESS_ON_STACK);
}

/* From just after the sampled address. */
static void skip_to_call_chain(struct walk *walk)
{
    const struct perf_event_attr *attr = walk->sample->attr;
    uint64_t type = attr->sample_type;
    skip_words(walk,
               __builtin_popcountll(type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                                            PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                            PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)));
    if (type & PERF_SAMPLE_READ)
        skip_counter_values(walk, attr->read_format);
}

/* From just after the call chain. False if the sample has no registers of a 64-bit program. */
static bool walk_to_registers(struct walk *walk)
{
    const struct perf_event_attr *attr = walk->sample->attr;
    if (attr->sample_type & PERF_SAMPLE_RAW)
        take_bytes(&walk->rest, take_u32(&walk->rest));
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
        visit_branches(walk, attr->branch_sample_type);
    return attr->sample_type & PERF_SAMPLE_REGS_USER &&
           take_u64(&walk->rest) == PERF_SAMPLE_REGS_ABI_64;
}

static void ignore_address(void *context, size_t offset, uint64_t address, enum address_role role)
{
    (void)context, (void)offset, (void)address, (void)role;
}

/* With -g on AArch64, perf asks for that register. A later perf may add those after it. */
static void read_link_register(struct walk *walk, struct sample_stack *stack)
{
    const uint64_t link = UINT64_C(1) << 30;
    uint64_t sampled = walk->sample->attr->sample_regs_user;
    walk->visit = ignore_address;
    if ((sampled & (2 * link - 1)) != link || !walk_to_registers(walk))
        return;
    size_t offset = walk->rest.at - walk->sample->start;
    stack->link_register = take_u64(&walk->rest);
    stack->link_offset = stack->link_register ? offset : 0;
}

static bool is_in_user_code(const struct event *sample)
{
    return (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
}

bool has_addresses(const struct event *event)
{
    return event->header.type == PERF_RECORD_SAMPLE ||
           event->header.type == RECORD_CALLCHAIN_DEFERRED;
}

void visit_addresses(const struct event *sample, address_visitor *visit, void *context)
{
    const struct perf_event_attr *attr = sample->attr;
    uint64_t type = attr->sample_type;
    struct walk walk = {sample, sample->body, visit, context};
    if (sample->header.type == RECORD_CALLCHAIN_DEFERRED) {
        skip_words(&walk, 1); /* the cookie */
        visit_call_chain(&walk);
        return;
    }
    skip_words(&walk, type & PERF_SAMPLE_IDENTIFIER ? 1 : 0);
    if (type & PERF_SAMPLE_IP && is_in_user_code(sample))
        visit_words(&walk, 1, ADDRESS_SAMPLED);
    else
        skip_words(&walk, type & PERF_SAMPLE_IP ? 1 : 0);
    skip_to_call_chain(&walk);
    if (type & PERF_SAMPLE_CALLCHAIN)
        visit_call_chain(&walk);
    if (!walk_to_registers(&walk))
        return;
    /* Every register, which covers the PC and the link register of any host. */
    visit_words(&walk, __builtin_popcountll(attr->sample_regs_user), ADDRESS_EXACT);
    if (type & PERF_SAMPLE_STACK_USER)
        visit_stack(&walk);
}

struct sample_stack read_sample_stack(const struct event *sample)
{
    uint64_t type = sample->attr->sample_type;
    struct walk walk = {sample, .rest = sample->body};
    struct sample_stack stack = {.is_in_user_code = is_in_user_code(sample)};
    skip_words(&walk, type & PERF_SAMPLE_IDENTIFIER ? 1 : 0);
    stack.address = type & PERF_SAMPLE_IP ? take_u64(&walk.rest) : 0;
    skip_to_call_chain(&walk);
    uint64_t count = type & PERF_SAMPLE_CALLCHAIN ? take_u64(&walk.rest) : 0;
    stack.callers = take_part(&walk.rest, count <= UINT16_MAX ? count * sizeof(uint64_t) : 0);
    while (bytes_left(&stack.callers) && !stack.has_callers)
        stack.has_callers = take_u64(&stack.callers) == (uint64_t)PERF_CONTEXT_USER;
    stack.user_address = take_u64(&stack.callers);
    read_link_register(&walk, &stack);
    return stack;
}
