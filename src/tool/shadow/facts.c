#include "tool/shadow/facts.h"

#include "tool/shadow/carriers.h"
#include "tool/shadow/file.h"
#include "tool/shadow/guest.h"

#include <inttypes.h>
#include <stdio.h>

static void print_abi(const struct shadow *shadow)
{
    const struct abi *abi = shadow->abi;
    bool has_hard_float =
        !abi->hard_float_flags || shadow->program.header.e_flags & abi->hard_float_flags;
    printf("\"word_size\":%u,\"stack_pointer\":%u,\"return_mask\":%" PRIu64 ",", abi->word_size,
           abi->stack_pointer, abi->return_mask);
    printf("\"return_address\":%d,", abi->return_address == NO_REGISTER ? -1 : abi->return_address);
    printf("\"integer_results\":[%u,%u],\"float_result\":%d,\"largest_aggregate_result\":%u,",
           abi->integer_results[0], abi->integer_results[1],
           has_hard_float ? abi->float_result : -1, abi->largest_aggregate_result);
    printf("\"carriers\":[");
    for (size_t i = 0; i < abi_kept_count(abi); i++)
        printf("%s[%u,\"%s\"]", i ? "," : "", abi->kept[i], carriers[i].name);
    printf("],");
}

/* Five numbers for each change of the first five fields. A register of -1 is none. */
static void print_rows(const row_vector *rows)
{
    printf("\"rows\":[");
    FOR_EACH (row, rows) {
        const struct frame_row *before = row == rows->items ? NULL : row - 1;
        if (before && before->cfa_register == row->cfa_register &&
            before->cfa_offset == row->cfa_offset &&
            before->return_register == row->return_register &&
            before->return_offset == row->return_offset)
            continue;
        printf("%s%" PRIu64 ",%d,%" PRId32 ",%u,%" PRId32, before ? "," : "", row->start,
               row->cfa_register == NO_REGISTER ? -1 : row->cfa_register, row->cfa_offset,
               row->return_register, row->return_offset);
    }
    printf("],");
}

static void print_addresses(const char *name, const address_vector *addresses)
{
    printf(",\"%s\":[", name);
    FOR_EACH (address, addresses)
        printf("%s%" PRIu64, address == addresses->items ? "" : ",", *address);
    printf("]");
}

void facts_print(const struct debug_info *debug, const row_vector *rows)
{
    const struct named_address *main_function = guest_find_name(debug->shadow, "main");
    struct range extent = file_extent(debug->shadow);
    printf("{");
    print_abi(debug->shadow);
    print_rows(rows);
    printf("\"extent\":[%" PRIu64 ",%" PRIu64 "],", extent.start, extent.end);
    printf("\"main\":[%" PRIu64 ",%" PRIu64 "],", main_function ? main_function->address : 0,
           main_function ? main_function->address + main_function->size : 0);
    const struct ranges *code = &debug->shadow->module.code;
    printf("\"code\":[");
    FOR_EACH (range, code)
        printf("%s[%" PRIu64 ",%" PRIu64 "]", range == code->items ? "" : ",", range->start,
               range->end);
    printf("]");
    print_addresses("statements", &debug->statements);
    print_addresses("bare_entries", &debug->bare_entries);
    printf("}\n");
}
