#include "tool/runtime/for_helper.h"

#include "tool/common/hex.h"
#include "tool/common/tool.h"
#include "tool/process/parent_gdb.h"
#include "tool/runtime/runtime_file.h"
#include "tool/runtime/stale_code.h"
#include "tool/runtime/symbol_file_set.h"

#include <inttypes.h>
#include <unistd.h>

static struct {
    struct runtime_files files;
    struct symbol_file_set symbol_files;
    struct ranges executable, gdb_sections;
    /*
     * The pieces in executable memory, in order. V8 lists its bytecode too, which a breakpoint
     * would spoil.
     */
    piece_vector runnable;
    bool has_changes; /* that the symbol files lack */
    bool has_any_dump;
    int memory;
    struct process *process;
} reader;

__attribute__((noreturn)) static void die_of_other_version(void)
{
    die(EXIT_USAGE, "gdb: --for-helper is for the helper of this version of jitsym alone");
}

static uint64_t take_number(struct cursor *words)
{
    uint64_t number = take_hex_word(words);
    if (words->overrun)
        die_of_other_version();
    return number;
}

/* Returns whether the set has changed. */
static bool take_set(struct cursor *words, struct ranges *set)
{
    struct ranges taken = {0};
    for (uint64_t count = take_number(words); count; count--) {
        uint64_t start = take_number(words);
        jitsym__ranges_add(&taken, start, take_number(words));
    }
    require_memory(jitsym__ranges_finish(&taken) == 0);
    bool has_changed =
        taken.count != set->count ||
        (taken.count && memcmp(taken.items, set->items, taken.count * sizeof *taken.items) != 0);
    vector_free(set);
    *set = taken;
    return has_changed;
}

static void ask_about_runnable(struct buffer *reply)
{
    reader.runnable.count = 0;
    FOR_EACH (each, &reader.files.code.in_order) {
        struct piece *piece = *each;
        if (!jitsym__ranges_find(&reader.executable, piece->range.start)) {
            piece->symbol_file = 0;
            continue;
        }
        append(&reader.runnable, piece);
        if (piece->gdb_name == GDB_NAME_UNASKED &&
            jitsym__ranges_find(&reader.gdb_sections, piece->range.start)) {
            put_format(reply, " %" PRIx64, piece->range.start);
            piece->gdb_name = GDB_NAME_NONE;
        }
    }
}

static void answer_read(struct cursor words, struct buffer *reply)
{
    bool has_changed = take_set(&words, &reader.executable);
    has_changed |= take_set(&words, &reader.gdb_sections);
    if (!runtime_files_read(&reader.files)) {
        put_text(reply, "rewritten");
        return;
    }
    while ((has_changed || reader.files.code.is_unsorted) && bytes_left(&words)) {
        struct range mirror = {.start = take_number(&words)};
        mirror.end = take_number(&words);
        code_map_mirror(&reader.files.code, mirror, take_number(&words));
    }
    has_changed |= code_map_sort(&reader.files.code);
    put_text(reply, "asking");
    if (has_changed)
        ask_about_runnable(reply);
    reader.has_changes |= has_changed;
}

static bool read_memory(uint64_t address, void *out, size_t size)
{
    if (reader.memory >= 0)
        return pread(reader.memory, out, size, (off_t)address) == (ssize_t)size;
    return reader.process->type->read(reader.process, address, out, size, true);
}

static bool is_current(const struct piece *piece)
{
    return !piece->is_stale && !piece->is_withdrawn;
}

static void update_symbol_files(void)
{
    piece_vector shown = {0};
    FOR_EACH (piece, &reader.runnable) {
        if (is_current(*piece) && (*piece)->gdb_name != GDB_NAME_PRESENT)
            append(&shown, *piece);
        else
            (*piece)->symbol_file = 0;
    }
    symbol_file_set_update(&reader.symbol_files, &shown);
    vector_free(&shown);
    reader.has_changes = false;
}

static void answer_show(struct cursor words, struct buffer *reply)
{
    bool may_have_run = take_number(&words);
    while (bytes_left(&words)) {
        struct piece *piece = code_map_at(&reader.files.code, take_number(&words));
        if (piece)
            piece->gdb_name = GDB_NAME_PRESENT;
    }
    if (reader.has_any_dump && (may_have_run || reader.has_changes))
        reader.has_changes |= stale_code_find(&reader.runnable, read_memory);
    if (reader.has_changes)
        update_symbol_files();
    put_text(reply, "files");
    FOR_EACH (file, &reader.symbol_files.files)
        put_format(reply, " %" PRIx32 " %" PRIx64 " %" PRIx64, file->number, file->range.start,
                   file->range.end);
}

static void answer_withdraw(struct cursor words, struct buffer *reply)
{
    while (bytes_left(&words)) {
        struct piece *piece = code_map_at(&reader.files.code, take_number(&words));
        if (piece)
            reader.has_changes = piece->is_withdrawn = true;
    }
    put_text(reply, "withdrawn");
}

static void answer_at(struct cursor words, struct buffer *reply)
{
    uint64_t address = take_number(&words);
    const struct piece *piece = code_map_at(&reader.files.code, address);
    if (piece && is_current(piece) && jitsym__ranges_find(&reader.executable, address))
        put_format(reply, "code %" PRIx64 " %" PRIx64 " %d", piece->range.start, piece->range.end,
                   piece->symbol_file && piece->has_frame);
    else
        put_text(reply, "none");
}

static void answer_place(struct cursor words, struct buffer *reply)
{
    uint64_t address = take_number(&words);
    struct piece *piece = code_map_at(&reader.files.code, address);
    if (!piece || !piece->symbol_file) {
        put_text(reply, "none");
        return;
    }
    struct block *record = symbol_file_set_record_of(piece);
    struct row found = {0};
    for (uint32_t i = 0; i < record->row_count; i++) {
        if (block_rows(record)[i].offset <= address - record->start)
            found = block_rows(record)[i];
    }
    put_format(reply, "place %" PRIx32, found.line);
    put_hex_word(reply, block_name(record));
    put_hex_word(reply, block_file(record, found.file));
    free(record);
}

static void take_arguments(char *const *words)
{
    if (!words[0] || !words[1])
        die_of_other_version();
    reader.symbol_files.prefix = words[0];
    reader.memory = (int)strtol(words[1], NULL, 10);
    for (words += 2; *words; words += 4) {
        if (!words[1] || !words[2] || !words[3])
            die_of_other_version();
        append(&reader.files, (struct runtime_file){.is_dump = strcmp(words[0], "dump") == 0,
                                                    .is_later_than_memory = *words[1] == '1',
                                                    .descriptor = (int)strtol(words[2], NULL, 10),
                                                    .path = words[3]});
        reader.has_any_dump |= vector_last(&reader.files).is_dump;
    }
}

void for_helper_run(char *const *words)
{
    take_arguments(words);
    reader.process = parent_gdb_open();
    for (;;) {
        struct cursor request = parent_gdb_take_line();
        struct buffer reply = {0};
        put_text(&reply, "reply ");
        if (take_if(&request, "read"))
            answer_read(request, &reply);
        else if (take_if(&request, "show"))
            answer_show(request, &reply);
        else if (take_if(&request, "withdraw"))
            answer_withdraw(request, &reply);
        else if (take_if(&request, "at"))
            answer_at(request, &reply);
        else if (take_if(&request, "place"))
            answer_place(request, &reply);
        else
            die_of_other_version();
        parent_gdb_send_line(&reply);
        buffer_free(&reply);
    }
}
