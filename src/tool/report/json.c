/* A report as JSON, with every row. docs/report.md lists the keys. */
#include "tool/report/output.h"

#include "tool/dump/printer.h"

#include <stdio.h>

static void print_counts(const struct tally *tally)
{
    print_number("samples", tally->samples);
    print_number("helper_samples", tally->helper_samples);
    print_number("translations", tally->translations);
    print_number("host_bytes", tally->host_bytes);
}

static void print_place(const struct profile *profile, const struct report_row *row)
{
    print_string("function", profile->functions.items[row->function].name);
    print_number("function_offset", row->function_offset);
    if (row->has_pc)
        print_address("guest_pc", row->guest_pc);
}

static void print_instruction(const struct profile *profile, const struct report_row *instruction)
{
    print_place(profile, instruction);
    if (*instruction->name)
        print_string("text", instruction->name);
}

static void print_time(const struct profile *profile)
{
    static const char *const names[TIME_PARTS] = {"generated", "helpers", "emulator", "library",
                                                  "kernel"};
    open_object("time");
    for (enum time_part part = 0; part < TIME_PARTS; part++)
        print_number(names[part], profile->time[part]);
    close_object();
}

static void print_table(const struct profile *profile, const char *name,
                        const struct row_table *table)
{
    row_list rows = sort_rows(table, HOTTEST_FIRST, false);
    open_list(name);
    FOR_EACH (row, &rows) {
        open_object(NULL);
        if (table == &profile->blocks)
            print_place(profile, *row);
        else
            print_string("name", (*row)->name);
        if (table == &profile->functions && (*row)->file)
            print_string("file", (*row)->file);
        print_counts(&(*row)->tally);
        close_object();
    }
    close_list();
    vector_free(&rows);
}

static void print_helper(const struct profile *profile, const struct report_row *helper)
{
    size_t count;
    const struct helper_caller *callers = callers_of(profile, helper, &count);
    open_object(NULL);
    print_string("name", helper->name);
    print_number("samples", helper->tally.samples);
    open_list("callers");
    for (size_t i = 0; i < count; i++) {
        open_object(NULL);
        print_instruction(profile, &profile->instructions.items[callers[i].instruction]);
        print_number("samples", callers[i].samples);
        close_object();
    }
    close_list();
    close_object();
}

static void print_helpers(const struct profile *profile)
{
    row_list helpers = sort_rows(&profile->helpers, HOTTEST_FIRST, false);
    open_list("helpers");
    FOR_EACH (helper, &helpers)
        print_helper(profile, *helper);
    close_list();
    vector_free(&helpers);
}

static void print_cache(const struct profile *profile)
{
    const struct cache_history *cache = &profile->cache;
    open_object("cache");
    print_number("translations", cache->translations);
    print_number("host_bytes", cache->host_bytes);
    print_number("flushes", cache->flushes);
    if (knows_unsampled_code(profile))
        print_number("unsampled_bytes", cache->unsampled_bytes);
    print_number("nanoseconds", cache->end_time - cache->start_time);
    open_list("slices");
    for (size_t i = 0; i < CHART_SLICES; i++) {
        open_object(NULL);
        print_number("host_bytes", cache->slices[i].host_bytes);
        print_number("flushes", cache->slices[i].flushes);
        close_object();
    }
    close_list();
    close_object();
}

static void print_view(const struct profile *profile, const struct function_view *view)
{
    size_t piece = 0;
    open_list("instructions");
    FOR_EACH (instruction, &view->instructions) {
        open_object(NULL);
        print_instruction(profile, *instruction);
        print_counts(&(*instruction)->tally);
        open_list("host_code");
        for (; piece < view->pieces.count && view->owners.items[piece] == *instruction; piece++) {
            FOR_EACH (line, &view->pieces.items[piece].lines)
                print_string(NULL, *line);
        }
        close_list();
        close_object();
    }
    close_list();
}

void print_json(const struct profile *profile, const struct function_view *view)
{
    use_json();
    open_object(NULL);
    print_number("samples", profile->sample_count);
    print_time(profile);
    print_table(profile, "opcodes", &profile->opcodes);
    print_table(profile, "functions", &profile->functions);
    print_table(profile, "blocks", &profile->blocks);
    print_helpers(profile);
    print_cache(profile);
    if (view)
        print_view(profile, view);
    open_list("notes");
    FOR_EACH (note, &profile->notes)
        print_string(NULL, *note);
    close_list();
    close_object();
    putchar('\n');
}
