#include "tool/runtime/symbol_file_set.h"

#include "gdb/symfile/debugger_growth.h"
#include "tool/common/tool.h"
#include "tool/inject/load_record.h"
#include "tool/process/symbol_file.h"
#include "tool/runtime/runtime_file.h"
#include "tool/runtime/short_names.h"

#include <inttypes.h>

enum {
    /* gdb's work for a file grows with its pieces, and that for a breakpoint with the files. */
    PIECES_IN_SMALL_FILE = 512,
    FEW_RUNS = 16
};

/* Pieces that follow each other, and the file that holds exactly those, or 0. */
struct run {
    struct piece **pieces;
    size_t count;
    uint32_t file;
};

typedef VECTOR(struct run) run_vector;

struct block *symbol_file_set_record_of(struct piece *piece)
{
    static struct buffer aliases;
    static struct dump_sources no_sources;
    struct dump_load load = runtime_file_load_of(piece);
    aliases.size = 0;
    if (!load.name[load.function_length])
        short_names_put(&aliases, load.name);
    append_bytes(&aliases, "", 1);
    struct block *record =
        record_from_load(load, &(struct load_style){.sources = &no_sources,
                                                    .aliases = (char *)aliases.data,
                                                    .scope_flags = SCOPE_OF_RUNTIME});
    record->start = piece->range.start;
    piece->has_frame = record->flags & BLOCK_OWN_FRAME;
    return record;
}

static uint32_t write_file(struct symbol_file_set *set, struct run run)
{
    append(&set->piece_counts, run.count);
    uint32_t number = set->piece_counts.count;
    block_vector records = {0};
    for (size_t i = 0; i < run.count; i++) {
        run.pieces[i]->symbol_file = number;
        append(&records, symbol_file_set_record_of(run.pieces[i]));
    }
    char *path = format_text("%s%" PRIu32, set->prefix, number);
    const char *failure = symbol_file_write(path, list_of(&records));
    if (failure)
        die(EXIT_FAILURE, "cannot write %s: %s", path, failure);
    free(path);
    FOR_EACH (record, &records)
        free((void *)*record);
    vector_free(&records);
    return number;
}

/* Takes the first pieces that were in one file, or in none. */
static struct run take_alike(const struct symbol_file_set *set, struct run *rest)
{
    uint32_t file = (*rest->pieces)->symbol_file;
    struct run run = {.pieces = rest->pieces};
    while (run.count < rest->count && run.count < BLOCKS_IN_FILE &&
           run.pieces[run.count]->symbol_file == file)
        run.count++;
    run.file = file && set->piece_counts.items[file - 1] == run.count ? file : 0;
    rest->pieces += run.count;
    rest->count -= run.count;
    return run;
}

/*
 * Runs that must both be written become one while they are small. After that they grow to a whole
 * file only among scattered changes, where no place is likelier than another for the next. A file
 * that is written already is given up only for a neighbour of its size, so that each piece is
 * written just a few times.
 */
static bool are_better_joined(struct run a, struct run b, bool are_changes_scattered)
{
    size_t total = a.count + b.count;
    if (!a.file && !b.file)
        return total <= (are_changes_scattered ? BLOCKS_IN_FILE : PIECES_IN_SMALL_FILE);
    return total <= PIECES_IN_SMALL_FILE &&
           ((!b.file && a.count <= b.count) || (!a.file && b.count <= a.count));
}

static size_t count_runs_to_write(const struct symbol_file_set *set, struct run rest)
{
    size_t count = 0;
    while (rest.count)
        count += !take_alike(set, &rest).file;
    return count;
}

void symbol_file_set_update(struct symbol_file_set *set, const piece_vector *pieces)
{
    run_vector runs = {0};
    struct run rest = {pieces->items, .count = pieces->count};
    bool are_changes_scattered = count_runs_to_write(set, rest) > FEW_RUNS;
    while (rest.count) {
        struct run run = take_alike(set, &rest);
        while (runs.count && are_better_joined(vector_last(&runs), run, are_changes_scattered)) {
            struct run before = runs.items[--runs.count];
            run = (struct run){before.pieces, .count = before.count + run.count};
        }
        append(&runs, run);
    }
    set->files.count = 0;
    FOR_EACH (run, &runs) {
        struct range range = {run->pieces[0]->range.start, run->pieces[run->count - 1]->range.end};
        append(&set->files,
               (struct symbol_file){run->file ? run->file : write_file(set, *run), range});
    }
    vector_free(&runs);
}
