#include "gdb/symfile/growing_unit.h"

#include "util/ordered.h"

static unsigned char *table_of(const struct growing_elf *elf, const struct growing_unit *unit)
{
    return area_start(elf, AREA_LINES) + unit->lines_offset;
}

static void store_length_in_order(unsigned char *at, uint32_t length)
{
    atomic_signal_fence(memory_order_seq_cst);
    store_u32(at, length);
    atomic_signal_fence(memory_order_seq_cst);
}

static void copy_and_pad(unsigned char *to, const unsigned char *from, struct unit_part part,
                         int padding)
{
    if (part.used)
        memcpy(to, from, part.used);
    memset(to + part.used, padding, part.room - part.used);
}

void jitsym__growing_unit_place(struct growing_elf *elf, struct growing_unit *unit,
                                const unsigned char *info, const unsigned char *program)
{
    unit->info_offset = elf->used.bytes[AREA_INFO];
    unit->lines_offset = elf->used.bytes[AREA_LINES];

    unsigned char *table = table_of(elf, unit);
    jitsym__lines_store_header(table, unit->files.used, unit_lines_size(unit));
    copy_and_pad(table + LINE_HEADER_SIZE, unit->state.files.table.data,
                 (struct unit_part){unit->files.used, unit->files.room + 1}, LINES_NO_EFFECT);
    table[LINE_HEADER_SIZE + unit->files.used] = 0;
    copy_and_pad(unit_program(elf, unit), program, unit->program, LINES_NO_EFFECT);
    area_extend(elf, AREA_LINES, unit_lines_size(unit));

    unsigned char *dies = unit_info(elf, unit);
    copy_and_pad(dies, info, unit->info, 0);
    store_u32(dies + UNIT_LENGTH, unit->info.room - sizeof(uint32_t));
    store_address(dies + UNIT_END, unit->range.end);
    store_u32(dies + UNIT_LINES, unit->lines_offset);
    area_extend(elf, AREA_INFO, unit->info.room);
}

bool jitsym__growing_unit_has_room(const struct growing_unit *unit, size_t info, size_t program)
{
    /* One zero must stay, to end the unit's DIEs. */
    return info < unit->info.room - unit->info.used &&
           program <= unit->program.room - unit->program.used &&
           unit->state.files.table.size <= unit->files.room;
}

/* The header grows into the padding at the start of the program. */
static void append_files(unsigned char *table, struct growing_unit *unit)
{
    const struct buffer *files = &unit->state.files.table;
    size_t size = files->size - unit->files.used;
    if (!size)
        return;
    size_t header_end = LINE_HEADER_SIZE + files->size + 1;
    store_length_in_order(table + LINE_HEADER_LENGTH,
                          header_end - (LINE_HEADER_LENGTH + sizeof(uint32_t)));
    table[header_end - 1] = 0;
    append_in_order(table + LINE_HEADER_SIZE + unit->files.used, files->data + unit->files.used,
                    size);
    unit->files.used = files->size;
}

/* The table ends before the new rows for as long as they are being written. */
static void append_rows(struct growing_elf *elf, struct growing_unit *unit,
                        const struct buffer *program)
{
    if (!program->size)
        return;
    unsigned char *length = table_of(elf, unit) + LINE_TABLE_LENGTH;
    unsigned char *end = unit_program(elf, unit) + unit->program.used;
    store_length_in_order(length, end - (length + sizeof(uint32_t)));
    memcpy(end, program->data, program->size);
    store_length_in_order(length, unit_lines_size(unit) - sizeof(uint32_t));
    unit->program.used += program->size;
}

void jitsym__growing_unit_append(struct growing_elf *elf, struct growing_unit *unit,
                                 const struct buffer *info, const struct buffer *program)
{
    append_files(table_of(elf, unit), unit);
    append_rows(elf, unit, program);
    append_in_order(unit_info(elf, unit) + unit->info.used, info->data, info->size);
    unit->info.used += info->size;
}

void jitsym__growing_unit_set_range(struct growing_elf *elf, struct growing_unit *unit,
                                    struct range range)
{
    unit->range = range;
    jitsym__growing_elf_move_code(elf, unit->section, range);
    store_address_in_order(unit_info(elf, unit) + UNIT_START, range.start);
    store_address_in_order(unit_info(elf, unit) + UNIT_END, range.end);
}

void jitsym__growing_unit_free(struct growing_unit *unit)
{
    if (!unit)
        return;
    vector_free(&unit->order);
    buffer_free(&unit->state.files.table);
    vector_free(&unit->state.register_dies);
    free(unit);
}
