#include "tool/dump/printer.h"

#include "tool/common/progress.h"
#include "tool/common/tool.h"

#include <inttypes.h>
#include <stdio.h>

/* One load at first, and then a function's totals. */
struct tally {
    const char *name;
    uint32_t name_length, identity;
    uint64_t place; /* the same again is a retranslation */
    uint64_t blocks, bytes, retranslations;
};

typedef VECTOR(struct tally) tally_vector;

static int compare_names(const struct tally *a, const struct tally *b)
{
    return compare_functions((struct function_key){a->name, a->name_length, a->identity},
                             (struct function_key){b->name, b->name_length, b->identity});
}

static int by_function_and_place(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    int order = compare_names(a, b);
    return order ? order : compare_u64(a->place, b->place);
}

static int worst_first(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    int order = compare_u64(b->retranslations, a->retranslations);
    if (!order)
        order = compare_u64(b->bytes, a->bytes);
    return order ? order : compare_names(a, b);
}

static void add_up(tally_vector *tallies)
{
    vector_sort(tallies, by_function_and_place);
    struct tally *items = tallies->items;
    size_t kept = 0;
    for (size_t i = 0; i < tallies->count; i++) {
        if (!kept || compare_names(&items[kept - 1], &items[i]) != 0) {
            items[kept++] = items[i];
            continue;
        }
        struct tally *sum = &items[kept - 1];
        sum->blocks++;
        sum->bytes += items[i].bytes;
        sum->retranslations += items[i].place == sum->place;
        sum->place = items[i].place;
    }
    tallies->count = kept;
    vector_sort(tallies, worst_first);
}

static void print_row(const struct tally *tally, const char *json_name, bool json)
{
    if (!json) {
        char *name = format_text("%.*s", (int)tally->name_length, tally->name);
        printf("%10" PRIu64 " %12" PRIu64 " %15" PRIu64 "  %s\n", tally->blocks, tally->bytes,
               tally->retranslations, printable(name));
        free(name);
        return;
    }
    open_object(json_name);
    if (!json_name)
        print_text("name", tally->name, tally->name_length);
    print_number("blocks", tally->blocks);
    print_number("bytes", tally->bytes);
    print_number("retranslations", tally->retranslations);
    close_object();
}

static void print_table(const tally_vector *tallies, bool json)
{
    struct tally total = {.name = "(total)", .name_length = strlen("(total)")};
    if (!json)
        printf("%10s %12s %15s  %s\n", "blocks", "bytes", "retranslations", "function");
    open_list("functions");
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = tallies->items + i;
        print_row(tally, NULL, json);
        total.blocks += tally->blocks;
        total.bytes += tally->bytes;
        total.retranslations += tally->retranslations;
    }
    close_list();
    print_row(&total, "total", json);
}

size_t print_summary(struct dump_reader *reader, bool json)
{
    tally_vector tallies = {0};
    size_t bad_line_blocks = 0;
    for (struct dump_record record; next_record(reader, &record);) {
        show_progress("reading the dump", record.offset, reader->rest.end - reader->start);
        if (record.prefix.id != JIT_CODE_LOAD)
            continue;
        struct dump_load load = read_load(reader, claim_load(reader, &record));
        bool has_pc = load.tail.flags & TAIL_HAS_GUEST_PC;
        const struct tally tally = {
            .name = load.name,
            .name_length = load.function_length,
            .identity = load.tail.identity,
            .place = has_pc ? load.tail.guest_pc : load.tail.guest_offset,
            .blocks = 1,
            .bytes = load.fields.code_size,
        };
        if (!(load.tail.flags & (TAIL_REPEATS | TAIL_TOKEN)))
            append(&tallies, tally);
        bad_line_blocks += load.has_bad_lines;
    }
    add_up(&tallies);
    end_progress();
    print_table(&tallies, json);
    vector_free(&tallies);
    return bad_line_blocks;
}
