#include "elf/lines.h"

#include "core/text.h"
#include "elf/encoding.h"

enum {
    LINE_BASE = -2,
    LINE_RANGE = 7,
    OPCODE_BASE = 13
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
    writer->last = (struct file_slot){"", 0};
}

uint32_t jitsym__lines_file(struct line_writer *writer, const char *path)
{
    if (!*path)
        return 0;
    if (path != writer->last.path && strcmp(path, writer->last.path) != 0) {
        size_t index = hash_text(path) % FILE_SLOTS;
        struct file_slot *slot = &writer->slots[index];
        if (!(writer->used_slots >> index & 1) || strcmp(slot->path, path) != 0) {
            *slot = (struct file_slot){path, ++writer->file_count};
            writer->used_slots |= UINT64_C(1) << index;
            put_string(&writer->files, path);
            put_zeros(&writer->files, 3); /* no directory, time or size */
        }
        writer->last.number = slot->number;
    }
    writer->last.path = path;
    return writer->last.number;
}

static void begin_sequence(struct buffer *out, struct sequence *sequence, const struct block *block,
                           uint32_t offset)
{
    const unsigned char set_address[] = {0, 1 + sizeof(void *), DW_LNE_set_address};
    put_bytes(out, set_address, sizeof set_address);
    put_address(out, block->start + offset);
    *sequence =
        (struct sequence){.open = true, .statement = true, .offset = offset, .line = 1, .file = 1};
}

static void end_sequence(struct buffer *out, struct sequence *sequence, uint32_t offset)
{
    if (!sequence->open)
        return;
    const unsigned char end[] = {0, 1, DW_LNE_end_sequence};
    put_u8(out, DW_LNS_advance_pc);
    put_uleb(out, offset - sequence->offset);
    put_bytes(out, end, sizeof end);
    sequence->open = false;
}

static void put_row(struct buffer *out, struct sequence *sequence, const struct row *row,
                    uint32_t file)
{
    if (file != sequence->file) {
        put_u8(out, DW_LNS_set_file);
        put_uleb(out, file);
    }
    if (row->statement != sequence->statement)
        put_u8(out, DW_LNS_negate_stmt);

    int64_t lines = (int64_t)row->line - sequence->line;
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        put_u8(out, DW_LNS_advance_line);
        put_sleb(out, lines);
        lines = 0;
    }
    uint32_t bytes = row->offset - sequence->offset;
    if (bytes >= (UINT8_MAX - OPCODE_BASE) / LINE_RANGE) {
        put_u8(out, DW_LNS_advance_pc);
        put_uleb(out, bytes);
        bytes = 0;
    }
    put_u8(out, OPCODE_BASE + bytes * LINE_RANGE + (lines - LINE_BASE));
    *sequence = (struct sequence){true, row->statement, row->offset, row->line, file};
}

/* Code without a line ends the sequence, since gdb ignores rows of line 0. */
static void add_stretch(struct line_writer *writer, const struct block *block,
                        const struct stretch *stretch)
{
    struct buffer *out = &writer->program;
    struct sequence sequence = {0};
    for (size_t i = 0; i < stretch->row_count; i++) {
        const struct row *row = &stretch->rows[i];
        if (!row->line) {
            end_sequence(out, &sequence, row->offset);
            continue;
        }
        if (!sequence.open)
            begin_sequence(out, &sequence, block, row->offset);
        /* Or debuggers would take the first line for a prologue, and stop after it. */
        if (i == 0)
            put_u8(out, DW_LNS_set_prologue_end);
        put_row(out, &sequence, row, jitsym__lines_file(writer, block_string(block, row->file)));
    }
    end_sequence(out, &sequence, stretch->scope->end);
}

void jitsym__lines_add(struct line_writer *writer, const struct block *block)
{
    for (struct stretch stretch = {0}; jitsym__next_stretch(block, &stretch);)
        add_stretch(writer, block, &stretch);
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

    jitsym__buffer_free(&writer->files);
    jitsym__buffer_free(&writer->program);
}
