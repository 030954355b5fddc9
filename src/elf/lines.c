#include "elf/lines.h"

#include "elf/encoding.h"
#include "util/hash.h"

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

void jitsym__lines_begin(struct line_writer *writer)
{
    writer->files = BUFFER_IN(writer->file_storage);
    writer->program = BUFFER_IN(writer->program_storage);
    writer->file_count = 0;
    writer->used_slots = 0;
}

static struct file_slot list_file(struct line_writer *writer, const char *path)
{
    put_string(&writer->files, path);
    put_zeros(&writer->files, 3); /* no directory, time or size */
    return (struct file_slot){path, ++writer->file_count};
}

uint32_t jitsym__lines_file(struct line_writer *writer, const char *path)
{
    if (!*path)
        return 0;
    /* Most units have one file, which then needs no hash. */
    if (!writer->file_count)
        writer->first = list_file(writer, path);
    if (path == writer->first.path || strcmp(path, writer->first.path) == 0)
        return writer->first.number;

    size_t index = hash_bytes(EMPTY_HASH, path, strlen(path)) % FILE_SLOTS;
    struct file_slot *slot = &writer->slots[index];
    if (!(writer->used_slots >> index & 1) || strcmp(slot->path, path) != 0) {
        *slot = list_file(writer, path);
        writer->used_slots |= UINT64_C(1) << index;
    }
    return slot->number;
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

/* Code without a line ends the sequence, since gdb ignores rows of line 0. */
void jitsym__lines_add(struct line_writer *writer, const struct block *block,
                       const struct stretch *stretch)
{
    struct buffer *out = &writer->program;
    struct sequence sequence = {0};
    uint32_t file = 0;
    const struct row *first = stretch->rows;
    for (const struct row *row = first, *end = first + stretch->row_count; row < end; row++) {
        if (!row->line) {
            end_sequence(out, &sequence, row->offset);
            continue;
        }
        if (row == first || row->file != row[-1].file)
            file = jitsym__lines_file(writer, block_string(block, row->file));
        unsigned char *at = buffer_room(out, LONGEST_ROW);
        if (!at)
            return;
        if (!sequence.open)
            at = begin_sequence(at, &sequence, block, row->offset);
        /* Or debuggers would take the first line for a prologue, and stop after it. */
        if (row == first)
            *at++ = DW_LNS_set_prologue_end;
        buffer_end_at(out, store_row(at, &sequence, *row, file));
    }
    end_sequence(out, &sequence, stretch->scope->end);
}

void jitsym__lines_finish(struct line_writer *writer, struct buffer *out)
{
    static const struct {
        uint8_t minimum_instruction_length, maximum_operations_per_instruction, default_is_stmt;
        int8_t line_base;
        uint8_t line_range, opcode_base, standard_opcode_lengths[OPCODE_BASE - 1];
        uint8_t end_of_directories;
    } parameters = {
        1, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE, {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}, 0};

    size_t unit = begin_length(out);
    put_u16(out, DWARF_VERSION);
    size_t header = begin_length(out);
    put_bytes(out, &parameters, sizeof parameters);
    put_buffer(out, &writer->files);
    put_u8(out, 0);
    end_length(out, header);
    put_buffer(out, &writer->program);
    end_length(out, unit);

    buffer_free(&writer->files);
    buffer_free(&writer->program);
}
