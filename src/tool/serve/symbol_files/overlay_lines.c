/* Hides the sequences of a line table that describe another part's code. */
#include "tool/serve/symbol_files/overlay.h"

#include <dwarf.h>

struct line_program {
    struct cursor code;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const unsigned char *operand_counts;
};

struct sequence {
    struct range range;
    int64_t first_line;
};

static bool read_header(struct cursor table, struct line_program *program)
{
    uint64_t length = take_u32(&table);
    bool is_wide = length == UINT32_MAX;
    table = take_part(&table, is_wide ? take_u64(&table) : length);
    uint16_t version = take_u16(&table);
    if (version >= 5)
        take_bytes(&table, 2); /* address_size, segment_selector_size */
    struct cursor header = take_part(&table, is_wide ? take_u64(&table) : take_u32(&table));
    program->instruction_size = take_u8(&header);
    if (version >= 4)
        take_u8(&header); /* maximum_operations_per_instruction */
    take_u8(&header);     /* default_is_stmt */
    program->line_base = (int8_t)take_u8(&header);
    program->line_range = take_u8(&header);
    program->opcode_base = take_u8(&header);
    program->operand_counts = take_bytes(&header, (uint8_t)(program->opcode_base - 1));
    program->code = table;
    return !header.overrun && program->line_range && program->opcode_base > DW_LNS_set_basic_block;
}

/* Returns whether the instruction adds a row. */
static bool run_instruction(struct line_program *program, uint8_t opcode, uint64_t *address,
                            int64_t *line)
{
    struct cursor *code = &program->code;
    uint64_t size = program->instruction_size;
    if (opcode >= program->opcode_base) {
        *address += (opcode - program->opcode_base) / program->line_range * size;
        *line += program->line_base + (opcode - program->opcode_base) % program->line_range;
        return true;
    }
    if (opcode == DW_LNS_advance_pc) {
        *address += take_leb128(code, false) * size;
    } else if (opcode == DW_LNS_advance_line) {
        *line += (int32_t)take_leb128(code, true);
    } else if (opcode == DW_LNS_const_add_pc) {
        *address += (UINT8_MAX - program->opcode_base) / program->line_range * size;
    } else if (opcode == DW_LNS_fixed_advance_pc) {
        *address += take_u16(code);
    } else {
        for (int i = 0; i < program->operand_counts[opcode - 1]; i++)
            take_leb128(code, false);
    }
    return opcode == DW_LNS_copy;
}

static struct sequence read_sequence(struct line_program *program)
{
    struct sequence sequence = {0};
    uint64_t address = 0;
    int64_t line = 1;
    for (bool has_row = false, has_ended = false; !has_ended && bytes_left(&program->code);) {
        uint8_t opcode = take_u8(&program->code);
        if (opcode == 0) {
            struct cursor operands = take_part(&program->code, take_leb128(&program->code, false));
            opcode = take_u8(&operands);
            has_ended = opcode == DW_LNE_end_sequence;
            if (opcode == DW_LNE_set_address)
                address = bytes_left(&operands) == 8 ? take_u64(&operands) : take_u32(&operands);
        } else if (run_instruction(program, opcode, &address, &line) && !has_row) {
            has_row = true;
            sequence = (struct sequence){.range.start = address, .first_line = line};
        }
    }
    sequence.range.end = address;
    return sequence;
}

static bool has_piece_ending_at(const piece_vector *pieces, int part, uint64_t end)
{
    FOR_EACH (piece, pieces) {
        if (piece->part == part && piece->range.end == end && piece->range.start < end)
            return true;
    }
    return false;
}

/*
 * A sequence starts in a function of its own part. If the unit has several there, the right one's
 * part also ends with the sequence, and the function is declared near the first line.
 */
static int part_of_sequence(const struct overlay_copy *copy, const struct sequence *sequence,
                            const piece_vector *pieces)
{
    struct range range = sequence->range;
    int part = overlay_part_at(copy, (struct range){range.start, range.start});
    if (part != PART_UNKNOWN)
        return part;
    uint64_t least = UINT64_MAX;
    FOR_EACH (piece, pieces) {
        if (range.start < piece->range.start || range.start >= piece->range.end ||
            piece->range.end > range.end)
            continue;
        uint64_t misfit = (uint64_t)(piece->range.start != range.start) << 34 |
                          (uint64_t)!has_piece_ending_at(pieces, piece->part, range.end) << 33 |
                          (uint32_t)llabs(sequence->first_line - piece->line);
        if (misfit < least)
            part = piece->part;
        else if (misfit == least && piece->part != part)
            part = PART_UNKNOWN;
        least = misfit < least ? misfit : least;
    }
    return part;
}

void overlay_hide_lines(struct overlay_copy *copy, uint64_t offset, const piece_vector *pieces)
{
    struct buffer *bytes = &copy->lines.bytes;
    struct cursor table = overlay_cursor(copy, bytes);
    struct line_program program;
    if (!take_bytes(&table, offset) || !read_header(table, &program))
        return;
    while (bytes_left(&program.code)) {
        const unsigned char *start = program.code.at;
        struct sequence sequence = read_sequence(&program);
        /* This instruction adds no row, and sets only a flag that debuggers ignore. */
        if (part_of_sequence(copy, &sequence, pieces) != copy->wanted)
            memset(bytes->data + (start - bytes->data), DW_LNS_set_basic_block,
                   program.code.at - start);
    }
}
