#include "dwarf/lines.h"

#include "block/rows.h"
#include "elf/encoding.h"
#include "util/hash.h"
#include "util/ordered.h"
#include "util/text.h"

enum {
    LINE_BASE = -2,
    LINE_RANGE = 7,
    OPCODE_BASE = 13,
    LONGEST_ROW = 40 /* with the start of a sequence, or the end of one */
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
    jitsym__text_put_printable_string(&files->table, path);
    put_zeros(&files->table, unused_fields);
    if (files->table.failed)
        files->table.size = slot.offset;
    else
        slot.number = ++files->count;
    return slot;
}

uint32_t jitsym__lines_find_file(struct line_files *files, const struct block *block, uint32_t file,
                                 struct buffer *user)
{
    const char *path = block_file(block, file);
    uint64_t hash = block->flags & BLOCK_STORED ? block_stored_file(block, file)->hash
                                                : hash_words(path, strlen(path) + 1);
    struct file_slot *slot = &files->slots[hash % FILE_SLOTS];
    /* Two files of one slot may take turns, so the next slot keeps the earlier one. */
    struct file_slot *earlier = &files->slots[(hash + 1) % FILE_SLOTS];
    if (is_file(files, *slot, path))
        return slot->number;
    if (is_file(files, *earlier, path))
        return earlier->number;
    *earlier = slot->number ? *slot : *earlier;
    *slot = list_file(files, path);
    user->failed |= !slot->number;
    return slot->number;
}

static inline unsigned char *begin_sequence(unsigned char *at, struct sequence *sequence,
                                            uint64_t start, uint32_t offset)
{
    const unsigned char set_address[] = {0, 1 + sizeof(void *), DW_LNE_set_address};
    *sequence =
        (struct sequence){.open = true, .statement = true, .offset = offset, .line = 1, .file = 1};
    return store_address(store_bytes(at, set_address, sizeof set_address), start + offset);
}

static inline unsigned char *end_sequence(unsigned char *at, struct sequence *sequence,
                                          uint32_t offset)
{
    const unsigned char end[] = {0, 1, DW_LNE_end_sequence};
    if (!sequence->open)
        return at;
    sequence->open = false;
    *at++ = DW_LNS_advance_pc;
    return store_bytes(store_uleb(at, offset - sequence->offset), end, sizeof end);
}

static inline unsigned char *store_row(unsigned char *at, struct sequence *sequence, struct row row,
                                       uint32_t file)
{
    if (file != sequence->file) {
        *at++ = DW_LNS_set_file;
        at = store_uleb(at, sequence->file = file);
    }
    if (row.statement != sequence->statement) {
        *at++ = DW_LNS_negate_stmt;
        sequence->statement = row.statement;
    }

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
    sequence->offset = row.offset;
    sequence->line = row.line;
    return at;
}

/* Goes through a stretch's rows and marks together. At one offset the marks come first. */
struct row_source {
    const struct row *row, *rows_end;
    const struct mark *mark, *marks_end;
    struct row owner;  /* the row that holds at the latest offset */
    bool owner_is_due; /* it follows the marks, for readers that take the last */
};

static inline bool next_row(struct row_source *source, struct row *out)
{
    struct row *owner = &source->owner;
    for (;;) {
        const struct mark *mark = source->mark < source->marks_end ? source->mark : NULL;
        if (mark && mark->offset == owner->offset) {
            source->mark++;
            *out = (struct row){mark->offset, mark->line, mark->file, true};
            source->owner_is_due = owner->line && !rows_have_same_line(out, owner);
            return true;
        }
        if (source->owner_is_due) {
            source->owner_is_due = false;
            *out = *owner;
            return true;
        }
        if (source->row < source->rows_end && (!mark || source->row->offset <= mark->offset))
            *owner = *source->row++;
        else if (mark)
            *owner = (struct row){mark->offset, owner->line, owner->file, false};
        else
            return false;
        source->owner_is_due = true;
    }
}

/* Code without a line ends the sequence, since gdb ignores rows of line 0. */
__attribute__((always_inline)) static inline unsigned char *
store_rows(unsigned char *at, struct line_files *files, struct buffer *program,
           const struct block *block, const struct stretch *stretch, bool with_marks,
           bool all_are_statements)
{
    struct row_source source = {stretch->rows, stretch->rows + stretch->row_count, stretch->marks,
                                stretch->marks + stretch->mark_count, .owner.offset = UINT32_MAX};
    struct sequence sequence = {0};
    uint32_t path = 0; /* the last row's file in the record, and its number in the table */
    uint32_t file = 0;
    uint32_t body =
        stretch->scope->flags & SCOPE_HAS_BODY ? stretch->detail->body : block->entry_point;
    for (struct row row; with_marks ? next_row(&source, &row) : source.row < source.rows_end;) {
        if (!with_marks)
            row = *source.row++;
        if (!row.line) {
            at = end_sequence(at, &sequence, row.offset);
            continue;
        }
        if (row.file != path)
            file = lines_file(files, block, path = row.file, program);
        if (!sequence.open)
            at = begin_sequence(at, &sequence, block->start, row.offset);
        /* Or debuggers would take the first line for a prologue, and stop after it. */
        if (row.offset >= body) {
            *at++ = DW_LNS_set_prologue_end;
            body = UINT32_MAX;
        }
        row.statement |= all_are_statements;
        at = store_row(at, &sequence, row, file);
    }
    return end_sequence(at, &sequence, stretch->scope->end);
}

void jitsym__lines_put_rows(struct buffer *program, struct line_files *files,
                            const struct block *block, const struct stretch *stretch,
                            enum naming naming)
{
    size_t most_rows = stretch->row_count + 2 * stretch->mark_count;
    unsigned char *at = most_rows ? buffer_room(program, (most_rows + 1) * LONGEST_ROW) : NULL;
    if (at && stretch->mark_count && naming != NAMING_PERF)
        buffer_end_at(program, store_rows(at, files, program, block, stretch, true, false));
    else if (at)
        buffer_end_at(program,
                      store_rows(at, files, program, block, stretch, false, naming == NAMING_PERF));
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
void jitsym__lines_blank(unsigned char *at)
{
    while (*at != LINES_NO_EFFECT) {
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
