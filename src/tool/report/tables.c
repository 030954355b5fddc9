/* A report as text. Names stand last in their lines, so that none can shift a column. */
#include "tool/report/output.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    BAR_WIDTH = 16,
    SHARE_WIDTH = sizeof "100.0% " - 1 + BAR_WIDTH,
    CHART_HEIGHT = 3,
    ROWS_FOR_A_CALLER = 2 /* a helper gets one caller for so many rows of the table */
};

static const char *heading_of_tally(const struct profile *profile)
{
    if (!profile->evidence.has_samples)
        return " translations  host bytes";
    return profile->evidence.has_call_chains ? "  samples  in helpers translations  host bytes"
                                             : "  samples translations  host bytes";
}

static void print_heading(const char *title, const char *columns)
{
    printf("\n%-*s%s\n", SHARE_WIDTH, title, columns);
}

static void print_share(const struct profile *profile, uint64_t samples)
{
    if (!profile->evidence.has_samples) {
        printf("%*s", SHARE_WIDTH, "");
        return;
    }
    double share = (double)samples / (double)profile->sample_count;
    int length =
        (int)((2 * samples * BAR_WIDTH + profile->sample_count) / (2 * profile->sample_count));
    printf("%5.1f%% %-*.*s", 100 * share, BAR_WIDTH, length, "################");
}

static void print_tally(const struct profile *profile, const struct tally *tally)
{
    print_share(profile, all_samples_of(tally));
    if (profile->evidence.has_samples)
        printf(" %8" PRIu64, tally->samples);
    if (profile->evidence.has_call_chains)
        printf(" %11" PRIu64, tally->helper_samples);
    if (tally->translations)
        printf(" %12" PRIu64 " %11" PRIu64 "  ", tally->translations, tally->host_bytes);
    else
        printf(" %12s %11s  ", "-", "-");
}

static void print_time(const struct profile *profile, size_t rows)
{
    (void)rows;
    const struct evidence *evidence = &profile->evidence;
    const char *const names[TIME_PARTS] = {
        "generated code", evidence->has_call_chains ? "helpers that it calls" : NULL,
        "the rest of the emulator", "libjitsym", evidence->has_kernel ? "the kernel" : NULL};
    if (!evidence->has_samples)
        return;
    print_heading("Where the time goes", "  samples");
    for (enum time_part part = 0; part < TIME_PARTS; part++) {
        if (!names[part])
            continue;
        print_share(profile, profile->time[part]);
        printf(" %8" PRIu64 "  %s\n", profile->time[part], names[part]);
    }
}

static void print_opcode_name(const struct profile *profile, const struct report_row *row)
{
    (void)profile;
    fputs(printable(row->name), stdout);
}

static void print_function_name(const struct profile *profile, const struct report_row *row)
{
    print_opcode_name(profile, row);
    if (row->file)
        printf(" (%s)", printable(row->file));
}

static void print_place(const struct profile *profile, const struct report_row *row)
{
    char *place = place_of_row(profile, row);
    if (row->has_pc)
        printf("0x%" PRIx64 " ", row->guest_pc);
    fputs(printable(place), stdout);
    free(place);
}

typedef void name_printer(const struct profile *profile, const struct report_row *row);

static void print_rows(const struct profile *profile, const char *title, row_list list, size_t rows,
                       name_printer *print_name)
{
    if (list.count)
        print_heading(title, heading_of_tally(profile));
    for (size_t i = 0; i < list.count && i < rows; i++) {
        print_tally(profile, &list.items[i]->tally);
        print_name(profile, list.items[i]);
        putchar('\n');
    }
    vector_free(&list);
}

/* Without samples, those with the most host code come first. */
static row_list hottest_of(const struct profile *profile, const struct row_table *table)
{
    return sort_rows(table, HOTTEST_FIRST, profile->evidence.has_samples);
}

static void print_opcodes(const struct profile *profile, size_t rows)
{
    print_rows(profile, "Guest opcodes", sort_rows(&profile->opcodes, HOTTEST_FIRST, false), rows,
               print_opcode_name);
}

static void print_functions(const struct profile *profile, size_t rows)
{
    print_rows(profile, "Guest functions", hottest_of(profile, &profile->functions), rows,
               print_function_name);
}

static void print_blocks(const struct profile *profile, size_t rows)
{
    print_rows(profile, "Blocks", hottest_of(profile, &profile->blocks), rows, print_place);
}

static void print_callers(const struct profile *profile, const struct report_row *helper,
                          size_t most)
{
    size_t count;
    const struct helper_caller *callers = callers_of(profile, helper, &count);
    for (size_t i = 0; i < count && i < most; i++) {
        const struct report_row *instruction = &profile->instructions.items[callers[i].instruction];
        printf("%*s %8" PRIu64 "    from ", SHARE_WIDTH, "", callers[i].samples);
        print_place(profile, instruction);
        printf("%s%s\n", *instruction->name ? ": " : "", printable(instruction->name));
    }
}

static void print_helpers(const struct profile *profile, size_t rows)
{
    row_list helpers = sort_rows(&profile->helpers, HOTTEST_FIRST, true);
    if (helpers.count)
        print_heading("Helpers", "  samples");
    for (size_t i = 0; i < helpers.count && i < rows; i++) {
        const struct report_row *helper = helpers.items[i];
        print_share(profile, helper->tally.samples);
        printf(" %8" PRIu64 "  %s\n", helper->tally.samples, printable(helper->name));
        print_callers(profile, helper, (rows + ROWS_FOR_A_CALLER - 1) / ROWS_FOR_A_CALLER);
    }
    vector_free(&helpers);
}

static void print_chart(const struct cache_history *cache)
{
    uint64_t peak = 1;
    for (size_t i = 0; i < CHART_SLICES; i++)
        peak = cache->slices[i].host_bytes > peak ? cache->slices[i].host_bytes : peak;
    /* Each line has two steps, so that the least that was translated still shows. */
    for (uint64_t line = CHART_HEIGHT; line--;) {
        printf("  ");
        for (size_t i = 0; i < CHART_SLICES; i++) {
            uint64_t steps = (cache->slices[i].host_bytes * 2 * CHART_HEIGHT + peak - 1) / peak;
            putchar(steps > 2 * line + 1 ? '#' : steps > 2 * line ? '.' : ' ');
        }
        if (line + 1 == CHART_HEIGHT)
            printf("  %" PRIu64 " bytes", peak);
        putchar('\n');
    }
    printf("  ");
    for (size_t i = 0; i < CHART_SLICES; i++)
        putchar(cache->slices[i].flushes ? 'F' : '-');
    printf("  %.3f s\n", (double)(cache->end_time - cache->start_time) / 1e9);
}

static void print_cache(const struct profile *profile, size_t rows)
{
    const struct cache_history *cache = &profile->cache;
    if (!cache->translations)
        return;
    printf("\nThe cache: %" PRIu64 " bytes in %" PRIu64 " translations", cache->host_bytes,
           cache->translations);
    if (knows_unsampled_code(profile))
        printf(", %.1f%% never sampled",
               100.0 * (double)cache->unsampled_bytes / (double)cache->host_bytes);
    if (cache->flushes)
        printf(", and %" PRIu64 " flush%s (F)", cache->flushes, cache->flushes == 1 ? "" : "es");
    putchar('\n');
    print_chart(cache);
    print_rows(profile, "Translated most often",
               sort_rows(&profile->blocks, MOST_TRANSLATED_FIRST, true), rows, print_place);
}

static const struct table {
    const char *name;
    void (*print)(const struct profile *profile, size_t rows);
    size_t usual_rows; /* so that all fit on one screen */
} tables[] = {{"time", print_time, 0},           {"opcodes", print_opcodes, 6},
              {"functions", print_functions, 4}, {"blocks", print_blocks, 3},
              {"helpers", print_helpers, 2},     {"cache", print_cache, 2}};

bool is_table_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (strcmp(tables[i].name, name) == 0)
            return true;
    }
    return false;
}

static void print_notes(const struct profile *profile)
{
    if (profile->notes.count)
        putchar('\n');
    FOR_EACH (note, &profile->notes)
        printf("Note: %s.\n", printable(*note));
}

void print_tables(const struct profile *profile, const char *only, size_t rows)
{
    printf("%" PRIu64 " sample%s\n", profile->sample_count, profile->sample_count == 1 ? "" : "s");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!only || strcmp(tables[i].name, only) == 0)
            tables[i].print(profile, rows ? rows : tables[i].usual_rows);
    }
    print_notes(profile);
}

void print_function_view(const struct profile *profile, const struct function_view *view)
{
    size_t piece = 0;
    FOR_EACH (each, &view->instructions) {
        const struct report_row *instruction = *each;
        if (each == view->instructions.items || instruction->function != each[-1]->function) {
            const struct report_row *function = &profile->functions.items[instruction->function];
            printf("%s%*s%s\n", each == view->instructions.items ? "" : "\n", SHARE_WIDTH, "",
                   heading_of_tally(profile));
            print_tally(profile, &function->tally);
            print_function_name(profile, function);
            printf("\n\n");
        }
        print_tally(profile, &instruction->tally);
        if (instruction->has_pc)
            printf("0x%" PRIx64 ": %s", instruction->guest_pc, printable(instruction->name));
        else
            print_place(profile, instruction);
        putchar('\n');
        for (; piece < view->pieces.count && view->owners.items[piece] == instruction; piece++) {
            FOR_EACH (line, &view->pieces.items[piece].lines)
                printf("%*s%s\n", SHARE_WIDTH + 4, "", printable(*line));
        }
    }
    print_notes(profile);
}
