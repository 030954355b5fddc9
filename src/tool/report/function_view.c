#include "tool/report/function_view.h"

#include "tool/report/instructions.h"

#include <errno.h>

/* Host code of the translation that stands for its instruction. */
struct shown_run {
    const struct report_row *instruction;
    uint32_t row; /* the same, while the table still grows */
    struct host_piece piece;
};

typedef VECTOR(struct shown_run) shown_run_vector;

static uint32_t function_of(const struct profile *profile, const struct translation *translation)
{
    return profile->blocks.items[translation->block].function;
}

/* A C++ function may be given without its parameters. */
static bool choose_by_name(const struct profile *profile, const char *name, bool *chosen)
{
    bool has_any = false;
    size_t length = strlen(name);
    FOR_EACH (function, &profile->functions) {
        bool is_chosen = function->tally.translations &&
                         strncmp(function->name, name, length) == 0 &&
                         (!function->name[length] || function->name[length] == '(');
        has_any |= chosen[function - profile->functions.items] = is_chosen;
    }
    return has_any;
}

static bool choose_by_pc(const struct profile *profile, const char *digits, bool *chosen)
{
    char *end;
    errno = 0;
    uint64_t pc = strtoull(digits, &end, 16);
    bool has_any = false;
    if (errno || *end || end == digits)
        return false;
    host_run_vector runs = {0};
    FOR_EACH (translation, &profile->translations) {
        const struct report_row *block = &profile->blocks.items[translation->block];
        bool has_pc = block->has_pc && block->guest_pc == pc;
        list_host_runs(load_of(profile, translation->load), translation, &runs);
        FOR_EACH (run, &runs)
            has_pc |= run->has_pc && run->guest_pc == pc;
        chosen[block->function] |= has_pc;
        has_any |= has_pc;
    }
    vector_free(&runs);
    return has_any;
}

static void add_translation(struct profile *profile, uint32_t index, host_run_vector *runs,
                            shown_run_vector *shown)
{
    const struct translation *translation = &profile->translations.items[index];
    const struct dump_load load = load_of(profile, translation->load);
    list_host_runs(load, translation, runs);
    FOR_EACH (run, runs) {
        uint32_t row = instruction_of(profile, index, run);
        struct report_row *instruction = &profile->instructions.items[row];
        uint32_t size = run->end - run->start;
        instruction->tally.translations += !run->continues;
        instruction->tally.host_bytes += size;
        if (instruction->translation == index)
            append(shown, (struct shown_run){.row = row,
                                             .piece = {load.fields.code_addr + run->start,
                                                       load.code + run->start, .size = size}});
    }
}

static int in_guest_order(const void *left, const void *right)
{
    const struct shown_run *first = left;
    const struct shown_run *second = right;
    const struct report_row *a = first->instruction;
    const struct report_row *b = second->instruction;
    int order = compare_u64(a->function, b->function);
    order = order ? order : compare_u64(a->guest_pc, b->guest_pc);
    order = order ? order : compare_u64(a->function_offset, b->function_offset);
    order = order ? order : compare_u64(a->has_pc, b->has_pc);
    order = order ? order : compare_u64(first->row, second->row);
    return order ? order : compare_u64(first->piece.address, second->piece.address);
}

static struct function_view view_of(const struct profile *profile, shown_run_vector *shown)
{
    struct function_view view = {0};
    FOR_EACH (run, shown)
        run->instruction = &profile->instructions.items[run->row];
    vector_sort(shown, in_guest_order);
    FOR_EACH (run, shown) {
        if (run == shown->items || run->row != run[-1].row)
            append(&view.instructions, run->instruction);
        if (run->piece.size) {
            append(&view.pieces, run->piece);
            append(&view.owners, run->instruction);
        }
    }
    return view;
}

struct function_view view_functions(struct profile *profile, const char *name_or_pc)
{
    bool *chosen = allocate(profile->functions.count + 1, sizeof *chosen);
    if (!choose_by_name(profile, name_or_pc, chosen) && !choose_by_pc(profile, name_or_pc, chosen))
        die(EXIT_BAD_INPUT,
            "report: no translated code has the name or the guest PC \"%s\"; `jitsym report "
            "--table functions` lists the functions",
            name_or_pc);
    host_run_vector runs = {0};
    shown_run_vector shown = {0};
    FOR_EACH (translation, &profile->translations) {
        if (chosen[function_of(profile, translation)])
            add_translation(profile, translation - profile->translations.items, &runs, &shown);
    }
    struct function_view view = view_of(profile, &shown);
    char *failure = disassemble_host_pieces(&profile->dumps.blocks.items->dump->reader,
                                            view.pieces.items, view.pieces.count);
    if (failure)
        append(&profile->notes, failure);
    vector_free(&shown);
    vector_free(&runs);
    free(chosen);
    return view;
}
