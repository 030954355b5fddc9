#include "tool/report/samples.h"

#include "tool/common/progress.h"
#include "tool/inject/sample.h"
#include "tool/report/sites.h"
#include "tool/report/translations.h"
#include "util/hash.h"

#include <inttypes.h>

struct counter {
    struct profile *profile;
    struct host_code *host;
    struct sites sites;
    uint64_t undescribed;        /* samples in generated code that nothing names */
    struct map function_numbers; /* from the hash of a name, counting from 1 */
    size_t listed_functions;     /* in that */

    /* Of the sample in hand. */
    const struct process *process;
    uint64_t time;
};

/* What a sample or one of its frames points to. */
struct code_at {
    const struct span *block; /* NULL: no dump has a block there, and `place` says more */
    struct host_place place;
};

static struct code_at look_up(struct counter *counter, uint64_t address)
{
    struct code_at code = {.block = block_at(counter->process, address, counter->time)};
    if (!code.block)
        code.place = find_host_place(counter->host, counter->process, address, counter->time);
    return code;
}

static bool is_generated(const struct code_at *code)
{
    return code->block || code->place.kind == CODE_NAMED_ELSEWHERE ||
           code->place.kind == CODE_UNDESCRIBED;
}

/* The dump's function of that name. NO_ROW if it has none, or several. */
static uint32_t function_called(struct counter *counter, const char *name, size_t length)
{
    const struct row_table *functions = &counter->profile->functions;
    struct map *numbers = &counter->function_numbers;
    for (; counter->listed_functions < functions->count; counter->listed_functions++) {
        const char *known = functions->items[counter->listed_functions].name;
        uint64_t key = hash_words(known, strlen(known));
        uint64_t index = jitsym__map_get(numbers, key) ? NO_ROW : counter->listed_functions;
        require_memory(jitsym__map_set(numbers, key, index + 1));
    }
    return jitsym__map_get(numbers, hash_words(name, length)) - 1;
}

/* For generated code outside every block. The names in its ELF file may end in an offset. */
static struct tally *tally_of_place(struct counter *counter, struct host_place place)
{
    struct profile *profile = counter->profile;
    bool is_named = place.kind == CODE_NAMED_ELSEWHERE;
    const char *name = is_named ? place.name : "[unnamed]";
    const char *offset = strstr(name, "+0x");
    size_t length = offset ? (size_t)(offset - name) : strlen(name);
    uint32_t function = is_named ? function_called(counter, name, length) : NO_ROW;
    if (function == NO_ROW)
        function = find_or_add_function(profile, name, length, UINT64_MAX);
    profile->evidence.has_lost_addresses |= is_named;
    return &profile->functions.items[function].tally;
}

static void count_generated(struct counter *counter, const struct code_at *code, uint64_t address)
{
    if (code->block) {
        count_at_site(&counter->sites, code->block->value, address - code->block->start, NO_ROW);
        return;
    }
    tally_of_place(counter, code->place)->samples++;
    counter->undescribed += code->place.kind == CODE_UNDESCRIBED;
}

static void count_helper(struct counter *counter, struct host_place helper,
                         const struct code_at *caller, uint64_t call)
{
    struct row_table *helpers = &counter->profile->helpers;
    uint32_t index =
        find_or_add_row(helpers, key_with(hash_text(EMPTY_HASH, helper.name), helper.file));
    helpers->items[index].name = helper.name;
    helpers->items[index].tally.samples++;
    if (caller->block)
        count_at_site(&counter->sites, caller->block->value, call - caller->block->start, index);
    else
        tally_of_place(counter, caller->place)->helper_samples++;
}

/* Native code belongs to its nearest caller that is the library or generated code, if it has one.
 */
static enum time_part count_user_sample(struct counter *counter, struct sample_stack stack)
{
    struct code_at code = look_up(counter, stack.address);
    if (is_generated(&code)) {
        count_generated(counter, &code, stack.address);
        return TIME_GENERATED;
    }
    /* On AArch64 a function that calls no other has no frame, so its caller is not in the list. */
    const struct code_at linked =
        stack.link_register ? look_up(counter, stack.link_register - 1) : (struct code_at){0};
    if (linked.block && code.place.kind != CODE_LIBRARY) {
        count_helper(counter, code.place, &linked, stack.link_register - 1);
        return TIME_HELPERS;
    }
    while (code.place.kind != CODE_LIBRARY && bytes_left(&stack.callers)) {
        /* A return address may be just past its block, or in the next instruction's code. */
        uint64_t call = take_u64(&stack.callers) - 1;
        const struct code_at caller = look_up(counter, call);
        if (is_generated(&caller)) {
            count_helper(counter, code.place, &caller, call);
            return TIME_HELPERS;
        }
        code = caller;
    }
    return code.place.kind == CODE_LIBRARY ? TIME_LIBRARY : TIME_EMULATOR;
}

/* On a processor with two kinds of core, the upper half of `config` says which kind counted. */
static bool is_same_event(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
    return a->type == b->type && (uint32_t)a->config == (uint32_t)b->config;
}

static void count_sample(struct counter *counter, const struct event *event)
{
    struct profile *profile = counter->profile;
    const struct sample_stack stack = read_sample_stack(event);
    counter->process = process_at(counter->host->processes, event->pid, event->time);
    counter->time = event->time;
    profile->time[stack.is_in_user_code ? count_user_sample(counter, stack) : TIME_KERNEL]++;
    profile->sample_count++;
    profile->evidence.has_call_chains |= stack.has_callers;
    profile->evidence.has_kernel |= !event->attr->exclude_kernel;
    if (event->time)
        include_time(&profile->cache, event->time);
}

/* The first event that the user asked for, of those that have samples. */
static const struct perf_event_attr *choose_event(const struct perf_data *data)
{
    const struct perf_event_attr *chosen = NULL;
    struct cursor events = events_of(data);
    for (struct event event; chosen != data->attrs && next_event(data, &events, &event);) {
        if (event.header.type == PERF_RECORD_SAMPLE && (!chosen || event.attr < chosen))
            chosen = event.attr;
    }
    return chosen;
}

void count_samples(struct profile *profile, struct host_code *host)
{
    const struct perf_data *data = host->data;
    const struct perf_event_attr *chosen = choose_event(data);
    struct counter counter = {profile, host, .sites.profile = profile};
    uint64_t others = 0;
    struct cursor events = events_of(data);
    for (struct event event; chosen && next_event(data, &events, &event);) {
        show_progress("counting samples", event.start - data->file.at, bytes_left(&data->file));
        if (event.header.type == PERF_RECORD_SAMPLE && is_same_event(event.attr, chosen))
            count_sample(&counter, &event);
        else
            others += event.header.type == PERF_RECORD_SAMPLE;
    }
    finish_sites(&counter.sites);
    jitsym__map_free(&counter.function_numbers);
    profile->evidence.has_samples = profile->sample_count;
    if (others)
        append(&profile->notes,
               format_text("%" PRIu64 " samples of other events than the first are left out; "
                           "record each event by itself",
                           others));
    if (counter.undescribed)
        append(&profile->notes,
               format_text("%" PRIu64 " samples in generated code have no block in a jitdump, and "
                           "show as [unnamed]; `jitsym inject -o FILE` says why",
                           counter.undescribed));
}
