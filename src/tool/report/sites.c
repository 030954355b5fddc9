#include "tool/report/sites.h"

#include "tool/common/progress.h"
#include "tool/report/instructions.h"

struct site {
    uint32_t translation, offset;
    struct tally tally;
    uint32_t instruction; /* its row, once that is known */
};

struct site_call {
    uint32_t site, helper;
    uint64_t samples;
};

/* Scrambled, since small numbers would crowd in one part of a map. No two pairs get the same. */
static uint64_t pair_of(uint32_t high, uint32_t low)
{
    return key_with(0, (uint64_t)high << 32 | low);
}

static void count_call(struct sites *sites, uint32_t site, uint32_t helper)
{
    uint64_t number = jitsym__map_get(&sites->call_numbers, pair_of(site, helper));
    if (!number) {
        append(&sites->calls, (struct site_call){site, helper, 0});
        number = sites->calls.count;
        require_memory(jitsym__map_set(&sites->call_numbers, pair_of(site, helper), number));
    }
    sites->calls.items[number - 1].samples++;
}

void count_at_site(struct sites *sites, uint32_t load, uint32_t offset, uint32_t helper)
{
    const struct profile *profile = sites->profile;
    const struct translation_span span = profile->spans[load];
    /* A token of the call chain stands for an outer call, so the helper's own caller is unknown. */
    if (!span.count)
        return;
    uint32_t translation = span.first;
    while (translation + 1 < span.first + span.count &&
           offset >= profile->translations.items[translation].end)
        translation++;
    uint64_t number = jitsym__map_get(&sites->numbers, pair_of(translation, offset));
    if (!number) {
        append(&sites->all, (struct site){translation, .offset = offset});
        number = sites->all.count;
        require_memory(jitsym__map_set(&sites->numbers, pair_of(translation, offset), number));
    }
    if (helper == NO_ROW) {
        sites->all.items[number - 1].tally.samples++;
    } else {
        sites->all.items[number - 1].tally.helper_samples++;
        count_call(sites, number - 1, helper);
    }
}

static void add_samples(struct report_row *row, const struct site *site)
{
    if (!row)
        return;
    row->tally.samples += site->tally.samples;
    row->tally.helper_samples += site->tally.helper_samples;
}

static int starts_after(const void *run, const void *offset)
{
    return ((const struct host_run *)run)->start > *(const uint32_t *)offset;
}

static void credit_site(struct profile *profile, struct site *site, const host_run_vector *runs)
{
    const struct host_run *run = vector_last_not_above(runs, &site->offset, starts_after);
    struct translation *translation = &profile->translations.items[site->translation];
    struct report_row *block = &profile->blocks.items[translation->block];
    translation->is_sampled = true;
    site->instruction = instruction_of(profile, site->translation, run);
    struct report_row *instruction = &profile->instructions.items[site->instruction];
    if (all_samples_of(&site->tally) > all_samples_of(&instruction->tally))
        instruction->translation = site->translation;
    add_samples(instruction, site);
    add_samples(opcode_of(profile, run), site);
    add_samples(block, site);
    add_samples(&profile->functions.items[block->function], site);
}

static int by_translation(const void *left, const void *right)
{
    return compare_u64((*(const struct site *const *)left)->translation,
                       (*(const struct site *const *)right)->translation);
}

static void credit_sites(struct sites *sites)
{
    struct profile *profile = sites->profile;
    VECTOR(struct site *) sorted = {0};
    FOR_EACH (site, &sites->all)
        append(&sorted, site);
    vector_sort(&sorted, by_translation);
    host_run_vector runs = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        show_progress("finding guest instructions", i, sorted.count);
        struct site *site = sorted.items[i];
        const struct translation *translation = &profile->translations.items[site->translation];
        if (!i || site->translation != sorted.items[i - 1]->translation)
            list_host_runs(load_of(profile, translation->load), translation, &runs);
        credit_site(profile, site, &runs);
    }
    vector_free(&runs);
    vector_free(&sorted);
}

static int by_helper_and_samples(const void *left, const void *right)
{
    const struct helper_caller *a = left;
    const struct helper_caller *b = right;
    int order = compare_u64(a->helper, b->helper);
    order = order ? order : compare_u64(b->samples, a->samples);
    return order ? order : compare_u64(a->instruction, b->instruction);
}

static void list_helper_callers(const struct sites *sites)
{
    struct profile *profile = sites->profile;
    struct map numbers = {0};
    FOR_EACH (call, &sites->calls) {
        uint32_t instruction = sites->all.items[call->site].instruction;
        /* A call chain ends in the emulator's prologue, which has called nothing. */
        if (profile->evidence.has_guest_pcs && !profile->instructions.items[instruction].has_pc)
            continue;
        uint64_t key = pair_of(call->helper, instruction);
        if (!jitsym__map_get(&numbers, key)) {
            append(&profile->helper_callers, (struct helper_caller){call->helper, instruction, 0});
            require_memory(jitsym__map_set(&numbers, key, profile->helper_callers.count));
        }
        profile->helper_callers.items[jitsym__map_get(&numbers, key) - 1].samples += call->samples;
    }
    vector_sort(&profile->helper_callers, by_helper_and_samples);
    jitsym__map_free(&numbers);
}

void finish_sites(struct sites *sites)
{
    credit_sites(sites);
    list_helper_callers(sites);
    vector_free(&sites->all);
    vector_free(&sites->calls);
    jitsym__map_free(&sites->numbers);
    jitsym__map_free(&sites->call_numbers);
}
