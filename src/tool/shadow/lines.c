#include "tool/shadow/lines.h"

#include "elf/lines.h"

/* The registers of the line program's state machine, or the values for one row. */
struct line_state {
    Dwarf_Addr address;
    size_t file;
    int line;
    unsigned discriminator;
    bool is_statement, ends_sequence;
};

struct line_writer {
    struct debug_info *debug;
    struct line_state state; /* ends_sequence: none is open */
    size_t first_file;
};

static bool read_row(Dwarf_Line *line, struct line_state *row)
{
    Dwarf_Files *files;
    return line && !dwarf_lineaddr(line, &row->address) && !dwarf_lineno(line, &row->line) &&
           !dwarf_linebeginstatement(line, &row->is_statement) &&
           !dwarf_lineendsequence(line, &row->ends_sequence) &&
           !dwarf_linediscriminator(line, &row->discriminator) &&
           (row->ends_sequence || !dwarf_line_file(line, &files, &row->file));
}

bool lines_has_row_at(const struct debug_info *debug, uint64_t address)
{
    struct line_state row;
    return read_row(dwarf_getsrc_die(debug->line_unit, address), &row) && row.address == address &&
           row.line && !row.ends_sequence;
}

/* Returns how many. */
static size_t put_files(struct buffer *out, Dwarf_Die *unit, const char *unit_name)
{
    Dwarf_Files *files;
    size_t count = 0;
    if (dwarf_getsrcfiles(unit, &files, &count) != 0)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const char *path = dwarf_filesrc(files, i, NULL, NULL);
        /* Before DWARF 5 there is no file 0, and libdw makes one up. */
        put_string(out, path && *path && strcmp(path, "???") != 0 ? path : unit_name);
        put_zeros(out, 3); /* no directory, time or size */
    }
    return count;
}

static void put_extended(struct buffer *out, uint8_t opcode, const void *operand, uint8_t size)
{
    const uint8_t head[] = {0, 1 + size, opcode};
    put_bytes(out, head, sizeof head);
    put_bytes(out, operand, size);
}

static void put_line_change(struct buffer *out, int64_t lines)
{
    put_u8(out, DW_LNS_advance_line);
    put_sleb(out, lines);
}

static bool is_function_entry(const struct debug_info *debug, uint64_t address)
{
    const uint64_t *entry = vector_last_at_or_below(&debug->function_entries, address);
    const struct symbol *function = jitsym__symbols_find(&debug->shadow->module.symbols, address);
    return (entry && *entry == address) || (function && function->start == address);
}

static void put_row(struct line_writer *writer, struct line_state row)
{
    struct buffer *out = &writer->debug->lines;
    struct line_state *state = &writer->state;
    bool is_first = state->ends_sequence;
    if (is_first) {
        uint64_t address = in_shadow(writer->debug->shadow, row.address);
        put_extended(out, DW_LNE_set_address, &address, sizeof address);
        *state = (struct line_state){row.address, .line = 1, .is_statement = true};
    }
    put_operation(out, DW_LNS_advance_pc, row.address - state->address);
    if (row.ends_sequence) {
        put_extended(out, DW_LNE_end_sequence, NULL, 0);
        state->ends_sequence = true;
        return;
    }
    row.file += writer->first_file;
    bool is_repeated = !is_first && row.address == state->address && row.file == state->file;
    if (row.file != state->file)
        put_operation(out, DW_LNS_set_file, row.file + 1);
    if (row.is_statement != state->is_statement)
        put_u8(out, DW_LNS_negate_stmt);
    if (row.discriminator)
        put_extended(out, DW_LNE_set_discriminator, &(uint8_t){1}, 1);
    /*
     * Without the end of a prologue gdb reads the function's code, and there is none. The detour
     * keeps it from dropping the row as a repetition of the line before.
     */
    if (is_function_entry(writer->debug, row.address)) {
        if (is_repeated && row.line)
            append(&writer->debug->bare_entries, row.address);
        put_u8(out, DW_LNS_set_prologue_end);
        put_line_change(out, 1);
        put_line_change(out, -1);
    }
    put_line_change(out, (int64_t)row.line - state->line);
    put_u8(out, DW_LNS_copy);
    if (row.is_statement) {
        append(&writer->debug->statements, row.address);
        append(&writer->debug->statements, (unsigned)row.line);
    }
    *state = row;
}

static void put_rows(struct line_writer *writer)
{
    const struct debug_info *debug = writer->debug;
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(debug->line_unit, &lines, &count) != 0)
        return;
    uint64_t last_end = 0;
    for (size_t i = 0; i < count; i++) {
        struct line_state row = {0};
        if (!read_row(dwarf_onesrcline(lines, i), &row))
            continue;
        bool is_open = !writer->state.ends_sequence;
        /* libdw sorts a sequence's last row behind its end, if it has no code. */
        bool is_stray =
            !is_open && row.address == last_end && !is_function_entry(debug, row.address);
        if (row.ends_sequence
                ? is_open
                : !is_stray && jitsym__ranges_find(&debug->shadow->module.code, row.address))
            put_row(writer, row);
        last_end = row.ends_sequence ? row.address : last_end;
    }
}

void lines_put_unit(struct debug_info *debug, Dwarf_Die *unit, bool has_code)
{
    struct buffer *out = &debug->lines;
    size_t start = out->size;
    put_zeros(out, LINE_HEADER_SIZE);
    const char *name = dwarf_diename(unit);
    name = name && *name ? name : "unknown";
    struct line_writer writer = {debug, {.ends_sequence = true}, 0};
    size_t count = put_files(out, unit, name);
    if (unit != debug->line_unit) {
        writer.first_file = count;
        put_files(out, debug->line_unit, name);
    }
    size_t files_size = out->size - start - LINE_HEADER_SIZE;
    put_u8(out, 0);

    vector_sort(&debug->function_entries, compare_addresses);
    if (has_code)
        put_rows(&writer);
    require_memory(!out->failed);
    jitsym__lines_store_header(out->data + start, files_size, out->size - start);
}
