#include "gdb/symfile/debugger_batch.h"

#include "elf/cfi.h"
#include "gdb/symfile/debugger_symbols.h"
#include "util/ordered.h"

/*
 * A marker stands before each block's DIEs, and has their size as its value. Its dead twin has
 * that many bytes as its value, so one store of a code turns the DIEs into data.
 */
static uint32_t put_marker(struct buffer *info, struct abbreviations *table, uint8_t form)
{
    struct die die;
    die_begin(&die, info, DW_TAG_dwarf_procedure, false);
    put_u32(die_attribute(&die, DW_AT_const_value, form), 0);
    return die_end(&die, table);
}

void jitsym__debugger_batch_put_start(struct debugger_batch *batch, struct debugger_file *file)
{
    put_zeros(&batch->bytes[AREA_SYMBOLS], sizeof(ElfW(Sym)));
    put_u8(&batch->bytes[AREA_NAMES], 0);
    jitsym__cfi_put_debug_cie(&batch->bytes[AREA_FRAMES]);

    /* Only the codes are of use here. The first ones have a single byte. */
    struct buffer *info = &batch->bytes[AREA_INFO];
    file->marker_code = put_marker(info, &file->abbreviations, DW_FORM_data4);
    file->dead_block_code = put_marker(info, &file->abbreviations, DW_FORM_block4);
    struct die die;
    die_begin(&die, info, DW_TAG_compile_unit, false);
    file->dead_unit_code = die_end(&die, &file->abbreviations);
    info->size = 0;
}

/* Each origin is where the unit's part starts in the batch's buffer, or would. */
struct encoder {
    struct debugger_batch *batch;
    const struct debugger_file *file;
    struct unit_writer writer;
    size_t program_origin, section;
};

static struct encoder encoder_for(struct debugger_batch *batch, struct debugger_file *file,
                                  struct growing_unit *unit)
{
    struct buffer *info = &batch->bytes[AREA_INFO];
    struct buffer *program = &batch->bytes[AREA_LINES];
    return (struct encoder){batch,
                            file,
                            {info, program, info->size - unit->info.used, &file->abbreviations,
                             &unit->state, batch->naming, &batch->bytes[AREA_RANGES],
                             file->elf.used.bytes[AREA_RANGES], &batch->bytes[AREA_LOCATIONS],
                             file->elf.used.bytes[AREA_LOCATIONS]},
                            program->size - unit->program.used,
                            unit->section};
}

static inline void encode_batch(const struct encoder *encoder, const struct block *block)
{
    const struct unit_writer *writer = &encoder->writer;
    struct buffer *bytes = encoder->batch->bytes;
    const size_t *used = encoder->file->elf.used.bytes;
    struct placement placement = {.block = block,
                                  .rows = writer->program->size - encoder->program_origin,
                                  .symbols = used[AREA_SYMBOLS] + bytes[AREA_SYMBOLS].size,
                                  .frame = used[AREA_FRAMES] + bytes[AREA_FRAMES].size};
    const struct symbol_writer symbols = {&bytes[AREA_SYMBOLS], &bytes[AREA_NAMES],
                                          used[AREA_NAMES], encoder->section, writer->naming};
    uint32_t name = jitsym__debugger_symbols_put(&symbols, block);
    jitsym__cfi_put_debug_fde(&bytes[AREA_FRAMES], block);

    jitsym__info_put_shared(writer, block);
    placement.marker = writer->info->size - writer->origin;
    put_u8(writer->info, encoder->file->marker_code);
    put_u32(writer->info, 0);
    size_t dies = writer->info->size;
    jitsym__info_put_block(writer, block, name);
    if (encoder->batch->put_more_dies)
        encoder->batch->put_more_dies(writer, block);
    end_length(writer->info, dies);
    put_u8(writer->program, LINES_NO_EFFECT); /* ends its rows, for jitsym__lines_blank() */
    vector_push(&encoder->batch->placements, placement);
}

void jitsym__debugger_batch_put_block(struct debugger_batch *batch, struct debugger_file *file,
                                      struct growing_unit *unit, const struct block *block)
{
    const struct encoder encoder = encoder_for(batch, file, unit);
    encode_batch(&encoder, block);
}

static void encode_unit(struct debugger_batch *batch, struct debugger_file *file,
                        struct growing_unit *unit, struct block_list run)
{
    const struct encoder encoder = encoder_for(batch, file, unit);
    unit->range.start = list_start(run);
    jitsym__info_begin_unit(&encoder.writer, run);
    for (size_t i = 0; i < run.count; i++) {
        vector_push(&unit->order, file->placements.count + batch->placements.count);
        encode_batch(&encoder, run.blocks[i]);
        if (block_end(run.blocks[i]) > unit->range.end)
            unit->range.end = block_end(run.blocks[i]);
    }
    unit->placed_count = run.count;
    unit->info.used = encoder.writer.info->size - encoder.writer.origin;
    unit->info.room = unit->info.used + 1;
    unit->files.used = unit->files.room = unit->state.files.table.size;
    unit->program.used = unit->program.room = encoder.writer.program->size - encoder.program_origin;
}

void jitsym__debugger_batch_put_units(struct debugger_batch *batch, struct debugger_file *file,
                                      struct block_list list, size_t most)
{
    while (list.count) {
        struct block_list run = take_run(&list, most);
        struct growing_unit *unit =
            vector_reserve(&batch->units, 1) ? calloc(1, sizeof *unit) : NULL;
        if (!unit || !vector_reserve(&unit->order, run.count)) {
            batch->units.failed = true;
            free(unit);
            return;
        }
        unit->section = FIRST_CODE_SECTION + file->elf.used.code_sections + batch->units.count;
        vector_push(&batch->units, unit);
        encode_unit(batch, file, unit, run);
    }
}

bool jitsym__debugger_batch_has_failed(const struct debugger_batch *batch)
{
    bool failed = batch->placements.failed || batch->units.failed;
#pragma GCC unroll 8
    for (enum area area = 0; area < AREA_COUNT; area++)
        failed |= batch->bytes[area].failed;
    return failed;
}

struct elf_amounts jitsym__debugger_batch_total(const struct debugger_batch *batch,
                                                const struct debugger_file *file)
{
    struct elf_amounts total = file->elf.used;
    total.bytes[AREA_SYMBOLS] += batch->bytes[AREA_SYMBOLS].size;
    total.bytes[AREA_NAMES] += batch->bytes[AREA_NAMES].size;
    total.bytes[AREA_FRAMES] += batch->bytes[AREA_FRAMES].size;
    total.bytes[AREA_RANGES] += batch->bytes[AREA_RANGES].size;
    total.bytes[AREA_LOCATIONS] += batch->bytes[AREA_LOCATIONS].size;
    total.bytes[AREA_ABBREVIATIONS] = file->abbreviations.bytes.size + 1;
    total.code_sections += batch->units.count;
    FOR_EACH (unit, &batch->units) {
        total.bytes[AREA_INFO] += (*unit)->info.room;
        total.bytes[AREA_LINES] += unit_lines_size(*unit);
    }
    return total;
}

/* The table ends with a zero, which the first new abbreviation replaces. */
static void place_abbreviations(struct debugger_file *file)
{
    const struct buffer *table = &file->abbreviations.bytes;
    size_t used = file->elf.used.bytes[AREA_ABBREVIATIONS];
    if (table->size + 1 == used)
        return;
    size_t shown = used ? used - 1 : 0;
    unsigned char *start = area_start(&file->elf, AREA_ABBREVIATIONS);
    start[table->size] = 0;
    area_extend(&file->elf, AREA_ABBREVIATIONS, table->size + 1 - used);
    append_in_order(start + shown, table->data + shown, table->size - shown);
}

static inline void place_area(const struct debugger_batch *batch, struct growing_elf *elf,
                              enum area area)
{
    if (!batch->bytes[area].size)
        return;
    memcpy(area_end(elf, area), batch->bytes[area].data, batch->bytes[area].size);
    area_extend(elf, area, batch->bytes[area].size);
}

/* Each part follows what it refers to. */
static void place_outside_units(const struct debugger_batch *batch, struct debugger_file *file)
{
    place_abbreviations(file);
    place_area(batch, &file->elf, AREA_FRAMES);
    place_area(batch, &file->elf, AREA_RANGES);
    place_area(batch, &file->elf, AREA_LOCATIONS);
    place_area(batch, &file->elf, AREA_NAMES);
    place_area(batch, &file->elf, AREA_SYMBOLS);
    size_t count = file->placements.count;
    FOR_EACH (placement, &batch->placements)
        file->placements.items[count++] = *placement;
    STORE_IN_ORDER(file->placements.count, count);
    file->live_count += batch->placements.count;
}

void jitsym__debugger_batch_place_units(struct debugger_batch *batch, struct debugger_file *file,
                                        size_t index)
{
    FOR_EACH (unit, &batch->units)
        jitsym__growing_elf_add_code(&file->elf, (*unit)->range);
    place_outside_units(batch, file);
    size_t info = 0;
    size_t program = 0;
    FOR_EACH (unit, &batch->units) {
        const unsigned char *rows = batch->bytes[AREA_LINES].data;
        jitsym__growing_unit_place(&file->elf, *unit, batch->bytes[AREA_INFO].data + info,
                                   rows ? rows + program : NULL);
        info += (*unit)->info.used;
        program += (*unit)->program.used;
    }
    vector_splice(&file->units, index, 0, batch->units.items, batch->units.count);
    batch->units.count = 0;
    jitsym__debugger_batch_clear(batch);
}

void jitsym__debugger_batch_place_block(struct debugger_batch *batch, struct debugger_file *file,
                                        struct growing_unit *unit, size_t slot)
{
    const struct block *block = batch->placements.items->block;
    const uint32_t number = file->placements.count;
    const struct range range = {block->start < unit->range.start ? block->start : unit->range.start,
                                block_end(block) > unit->range.end ? block_end(block)
                                                                   : unit->range.end};
    jitsym__growing_unit_set_range(&file->elf, unit, range);
    if (jitsym__naming_needs_cxx(block))
        STORE_IN_ORDER(unit_info(&file->elf, unit)[UNIT_LANGUAGE], DW_LANG_C_plus_plus);
    place_outside_units(batch, file);
    jitsym__growing_unit_append(&file->elf, unit, &batch->bytes[AREA_INFO],
                                &batch->bytes[AREA_LINES]);
    if (slot == unit->order.count)
        vector_push(&unit->order, number);
    else
        vector_splice(&unit->order, slot, 0, &number, 1);
    unit->placed_count++;
    if (batch->bytes[AREA_INFO].size + batch->bytes[AREA_LINES].size +
            batch->bytes[AREA_NAMES].size >
        MOST_KEPT_BYTES / 2)
        jitsym__debugger_batch_clear(batch);
#pragma GCC unroll 8
    for (enum area area = 0; area < AREA_COUNT; area++)
        batch->bytes[area].size = 0;
    batch->placements.count = 0;
}

void jitsym__debugger_batch_clear(struct debugger_batch *batch)
{
    for (enum area area = 0; area < AREA_COUNT; area++)
        buffer_clear(&batch->bytes[area]);
    if (batch->placements.capacity * sizeof(struct placement) > MOST_KEPT_BYTES)
        vector_free(&batch->placements);
    FOR_EACH (unit, &batch->units)
        jitsym__growing_unit_free(*unit);
    batch->placements.count = batch->units.count = 0;
    batch->placements.failed = batch->units.failed = false;
}

void jitsym__debugger_batch_free(struct debugger_batch *batch)
{
    jitsym__debugger_batch_clear(batch);
    for (enum area area = 0; area < AREA_COUNT; area++)
        buffer_free(&batch->bytes[area]);
    vector_free(&batch->placements);
    vector_free(&batch->units);
}
