#include "dwarf/lines.h"

#include "elf/encoding.h"
#include "elf/ordered.h"
#include "util/hash.h"
#include "util/text.h"

enum {
    LINE_BASE = -2,
    LINE_RANGE = 7,
    OPCODE_BASE = 13,
    LONGEST_ROW = 64 /* with the start of a sequence, or the end of one */
};

/* The registers of the line program's state machine. */
struct sequence {
    bool open, statement;
    uint32_t offset, line, file;
};

static bool is_file(const struct line_files *files, struct file_slot slot, const char *path)
{
    return slot.number && strcmp((const char *)files->table.data + slot.offset, path) == 0;
}

/* Without memory, the slot's number is 0 and the table is as it was. */
static struct file_slot list_file(struct line_files *files, const char *path)
{
    const size_t unused_fields = 3; /* no directory, time or size */
    struct file_slot slot = {files->table.size, 0};
    files->table.failed = false;
    put_printable_string(&files->table, path);
    put_zeros(&files->table, unused_fields);
    if (files->table.failed)
        files->table.size = slot.offset;
    else
        slot.number = ++files->count;
    return slot;
}

uint32_t jitsym__lines_file(struct line_files *files, const char *path, struct buffer *user)
{
    if (!*path)
        return 0;
    /* Most blocks are in the same file as the last, which then needs no hash. */
    if (!is_file(files, files->last, path)) {
        struct file_slot *slot =
            &files->slots[hash_bytes(EMPTY_HASH, path, strlen(path)) % FILE_SLOTS];
        if (!is_file(files, *slot, path))
            *slot = list_file(files, path);
        files->last = *slot;
        user->failed |= !slot->number;
    }
    return files->last.number;
}

static unsigned char *begin_sequence(unsigned char *at, struct sequence *sequence,
                                     const struct block *block, uint32_t offset)
{
    const unsigned char set_address[] = {0, 1 + sizeof(void *), DW_LNE_set_address};
    *sequence =
        (struct sequence){.open = true, .statement = true, .offset = offset, .line = 1, .file = 1};
    return store_address(store_bytes(at, set_address, sizeof set_address), block->start + offset);
}

static inline void end_sequence(struct buffer *out, struct sequence *sequence, uint32_t offset)
{
    const unsigned char end[] = {0, 1, DW_LNE_end_sequence};
    unsigned char *at = sequence->open ? buffer_room(out, LONGEST_ROW) : NULL;
    if (!at)
        return;
    *at++ = DW_LNS_advance_pc;
    at = store_uleb(at, offset - sequence->offset);
    buffer_end_at(out, store_bytes(at, end, sizeof end));
    sequence->open = false;
}

static unsigned char *store_row(unsigned char *at, struct sequence *sequence, struct row row,
                                uint32_t file)
{
    if (file != sequence->file) {
        *at++ = DW_LNS_set_file;
        at = store_uleb(at, file);
    }
    if (row.statement != sequence->statement)
        *at++ = DW_LNS_negate_stmt;

    int64_t lines = (int64_t)row.line - sequence->line;
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        *at++ = DW_LNS_advance_line;
        at = store_sleb(at, lines);
        lines = 0;
    }
    uint32_t bytes = row.offset - sequence->offset;
    if (bytes >= (UINT8_MAX - OPCODE_BASE) / LINE_RANGE) {
        *at++ = DW_LNS_advance_pc;
        at = store_uleb(at, bytes);
        bytes = 0;
    }
    *at++ = OPCODE_BASE + bytes * LINE_RANGE + (lines - LINE_BASE);
    *sequence = (struct sequence){true, row.statement, row.offset, row.line, file};
    return at;
}

struct row_writer {
    struct buffer *program;
    struct line_files *files;
    const struct block *block;
    struct sequence sequence;
    uint32_t path, file; /* of the last row: its string, and its number */
    uint32_t body;       /* where the prologue ends; UINT32_MAX once that is written */
};

/* Code without a line ends the sequence, since gdb ignores rows of line 0. */
static inline void put_row(struct row_writer *writer, struct row row)
{
    if (!row.line) {
        end_sequence(writer->program, &writer->sequence, row.offset);
        return;
    }
    if (row.file != writer->path)
        writer->file = jitsym__lines_file(
            writer->files, block_file(writer->block, writer->path = row.file), writer->program);
    unsigned char *at = buffer_room(writer->program, LONGEST_ROW);
    if (!at)
        return;
    if (!writer->sequence.open)
        at = begin_sequence(at, &writer->sequence, writer->block, row.offset);
    /* Or debuggers would take the first line for a prologue, and stop after it. */
    if (row.offset >= writer->body) {
        *at++ = DW_LNS_set_prologue_end;
        writer->body = UINT32_MAX;
    }
    buffer_end_at(writer->program, store_row(at, &writer->sequence, row, writer->file));
}

/* At one offset the marks come first. The row follows them, for readers that take the last. */
static void put_rows_and_marks(struct row_writer *writer, const struct stretch *stretch)
{
    const struct row *row = stretch->rows;
    const struct row *rows_end = row + stretch->row_count;
    const struct mark *mark = stretch->marks;
    const struct mark *marks_end = mark + stretch->mark_count;
    for (struct row owner = {0}; row < rows_end || mark < marks_end;) {
        bool has_row = mark == marks_end || (row < rows_end && row->offset <= mark->offset);
        owner = has_row ? *row++ : (struct row){mark->offset, owner.line, owner.file, false};
        bool is_written = false;
        for (; mark < marks_end && mark->offset == owner.offset; mark++) {
            put_row(writer, (struct row){mark->offset, mark->line, mark->file, true});
            is_written = !owner.line || (mark->line == owner.line && mark->file == owner.file);
        }
        if (!is_written)
            put_row(writer, owner);
    }
}

void jitsym__lines_put_rows(struct buffer *program, struct line_files *files,
                            const struct block *block, const struct stretch *stretch,
                            enum naming naming)
{
    struct row_writer writer = {program, files, block, .body = block->entry_point};
    if (stretch->scope->flags & SCOPE_HAS_BODY)
        writer.body = stretch->detail->body;
    if (stretch->mark_count && naming != NAMING_PERF) {
        put_rows_and_marks(&writer, stretch);
    } else {
        for (const struct row *row = stretch->rows; row < stretch->rows + stretch->row_count; row++)
            put_row(&writer, (struct row){row->offset, row->line, row->file,
                                          row->statement || naming == NAMING_PERF});
    }
    end_sequence(program, &writer.sequence, stretch->scope->end);
}

void jitsym__lines_store_header(unsigned char *at, size_t files_size, size_t size)
{
    static const struct {
        uint8_t minimum_instruction_length, maximum_operations_per_instruction, default_is_stmt;
        int8_t line_base;
        uint8_t line_range, opcode_base, standard_opcode_lengths[OPCODE_BASE - 1];
        uint8_t end_of_directories;
    } parameters = {
        1, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE, {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}, 0};

    _Static_assert(LINE_HEADER_LENGTH + sizeof(uint32_t) + sizeof parameters == LINE_HEADER_SIZE,
                   "the header's size");
    at = store_u32(at, size - sizeof(uint32_t));
    at = store_u16(at, DWARF_VERSION);
    at = store_u32(at, sizeof parameters + files_size + 1);
    store_bytes(at, &parameters, sizeof parameters);
}

/* Knows only the opcodes that this file writes. */
void jitsym__lines_blank(unsigned char *at, const unsigned char *end)
{
    while (at < end) {
        uint8_t opcode = *at++;
        if (opcode == 0) {
            if (at[1] == DW_LNE_set_address)
                store_address_in_order(at + 2, 0);
            at += 1 + at[0];
        } else if (opcode == DW_LNS_advance_pc || opcode == DW_LNS_advance_line ||
                   opcode == DW_LNS_set_file) {
            while (*at++ & 0x80)
                continue;
        }
    }
}
