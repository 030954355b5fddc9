#include "gdb/symfile/debugger_growth.h"

#include <errno.h>

enum {
    SPARE_FILE_BYTES = 128, /* of a unit's table of files */
    SPARE_ABBREVIATION_BYTES = 384,
    SPARE_RANGE_BYTES = 256,
    SPARE_CODE_SECTIONS = 4,
    FEW_BLOCKS = 256,
    /* Whatever their count, a model's blocks give no more room than this. */
    MOST_MODELLED_BYTES = 4 << 20
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The share of `count` blocks in what `placed` blocks have used. */
static size_t scaled(size_t used, size_t placed, size_t count)
{
    uint64_t size = (uint64_t)used * count / placed;
    return size < MOST_MODELLED_BYTES ? size : MOST_MODELLED_BYTES;
}

/* Doubling makes the rewriting of units cost a constant for each block. */
static void give_units_room(struct debugger_batch *batch, const struct growing_unit *model)
{
    FOR_EACH (each, &batch->units) {
        struct growing_unit *unit = *each;
        unit->info.room = 2 * unit->info.used;
        unit->program.room = 2 * unit->program.used;
        unit->files.room = 2 * unit->files.used + SPARE_FILE_BYTES;
        if (!model)
            continue;
        size_t count = BLOCKS_IN_UNIT + BLOCKS_IN_UNIT / 64;
        unit->info.room =
            larger(unit->info.room, scaled(model->info.used, model->placed_count, count));
        unit->program.room =
            larger(unit->program.room, scaled(model->program.used, model->placed_count, count));
        unit->files.room = larger(unit->files.room, 2 * model->files.used);
    }
}

static void give_file_room(struct elf_amounts *room, size_t *placements,
                           const struct debugger_file *model)
{
    size_t factor = *placements < FEW_BLOCKS ? 4 : 2;
    size_t abbreviations = room->bytes[AREA_ABBREVIATIONS] + SPARE_ABBREVIATION_BYTES;
    for (enum area area = 0; area < AREA_COUNT; area++)
        room->bytes[area] *= factor;
    room->code_sections = factor * room->code_sections + SPARE_CODE_SECTIONS;
    *placements *= factor;
    if (model) {
        size_t count = BLOCKS_IN_FILE + BLOCKS_IN_FILE / 8;
        size_t placed = model->placements.count;
        for (enum area area = 0; area < AREA_COUNT; area++)
            room->bytes[area] =
                larger(room->bytes[area], scaled(model->elf.used.bytes[area], placed, count));
        room->code_sections += scaled(model->elf.used.code_sections, placed, count);
        *placements = larger(*placements, BLOCKS_IN_FILE);
    }
    room->bytes[AREA_ABBREVIATIONS] = abbreviations;
    room->bytes[AREA_RANGES] += SPARE_RANGE_BYTES;
}

/* The unit that has filled up beside the block, if there is one. */
static const struct growing_unit *model_among(const struct debugger_file *file, size_t next,
                                              const struct block *block)
{
    for (size_t i = next ? next - 1 : 0; i <= next && i < file->units.count; i++) {
        const struct growing_unit *unit = file->units.items[i];
        if (unit->order.count >= BLOCKS_IN_UNIT / 2 && is_near(unit->range, block))
            return unit;
    }
    return NULL;
}

int jitsym__debugger_growth_make_file(struct debugger_file *file, struct block_list list,
                                      struct file_room room, struct debugger_batch *batch)
{
    /* Only a huge catalog would run out of sections with units of the usual size. */
    size_t most = larger(BLOCKS_IN_UNIT, list.count / (MOST_CODE_SECTIONS / 2));
    jitsym__debugger_batch_put_start(batch, file);
    jitsym__debugger_batch_put_units(batch, file, list, most);
    if (room.is_wanted) {
        const struct debugger_file *model = room.model;
        size_t next = model && list_start(list) > model->first_start ? model->units.count : 0;
        give_units_room(batch, model ? model_among(model, next, list.blocks[0]) : NULL);
    }
    struct elf_amounts amounts = jitsym__debugger_batch_total(batch, file);
    size_t placements = list.count;
    if (room.is_wanted)
        give_file_room(&amounts, &placements, room.model);

    if (jitsym__debugger_batch_has_failed(batch) ||
        !vector_reserve(&file->placements, placements) ||
        !vector_reserve(&file->units, batch->units.count) ||
        jitsym__growing_elf_init(&file->elf, &amounts) != 0) {
        jitsym__debugger_batch_clear(batch);
        return -ENOMEM;
    }
    jitsym__debugger_batch_place_units(batch, file, 0);
    jitsym__debugger_file_update_bounds(file);
    return 0;
}

static int check_room(const struct debugger_batch *batch, const struct debugger_file *file)
{
    if (jitsym__debugger_batch_has_failed(batch))
        return -ENOMEM;
    struct elf_amounts total = jitsym__debugger_batch_total(batch, file);
    bool fits = total.code_sections <= file->elf.room.code_sections &&
                batch->placements.count <= file->placements.capacity - file->placements.count;
#pragma GCC unroll 8
    for (enum area area = 0; area < AREA_COUNT; area++)
        fits &= total.bytes[area] <= file->elf.room.bytes[area];
    return fits ? 0 : -ENOSPC;
}

/* Returns -EAGAIN if the file has room but the unit has none. */
static int plan_into_unit(struct file_addition *addition, const struct block *block)
{
    struct debugger_batch *batch = &addition->batch;
    struct growing_unit *unit = addition->file->units.items[addition->at.unit];
    addition->way = INTO_UNIT;
    addition->registers_before = unit->state.registers;
    jitsym__debugger_batch_put_block(batch, addition->file, unit, block);
    int error = vector_reserve(&unit->order, 1) ? check_room(batch, addition->file) : -ENOMEM;
    if (!error && !jitsym__growing_unit_has_room(unit, batch->bytes[AREA_INFO].size,
                                                 batch->bytes[AREA_LINES].size))
        error = -EAGAIN;
    if (error) {
        unit->state.registers = addition->registers_before;
        jitsym__debugger_batch_clear(batch);
    }
    return error;
}

static int plan_units(struct file_addition *addition, struct block_list list,
                      const struct growing_unit *model)
{
    struct debugger_batch *batch = &addition->batch;
    jitsym__debugger_batch_put_units(batch, addition->file, list, BLOCKS_IN_UNIT);
    give_units_room(batch, model);
    int error = vector_reserve(&addition->file->units, batch->units.count)
                    ? check_room(batch, addition->file)
                    : -ENOMEM;
    if (error)
        jitsym__debugger_batch_clear(batch);
    return error;
}

static int plan_rewrite(struct file_addition *addition, const struct block *block)
{
    const struct growing_unit *unit = addition->file->units.items[addition->at.unit];
    block_vector blocks = {0};
    if (!vector_reserve(&blocks, unit->order.count + 1))
        return -ENOMEM;
    for (size_t slot = 0; slot < unit->order.count; slot++)
        vector_push(&blocks, unit_block(addition->file, unit, slot));
    vector_splice(&blocks, addition->at.slot, 0, &block, 1);
    addition->way = WITH_UNIT_REWRITTEN;
    int error = plan_units(addition, list_of(&blocks), NULL);
    vector_free(&blocks);
    return error;
}

static bool takes_neighbour(const struct debugger_file *file, const struct growing_unit *unit,
                            const struct block *block)
{
    return unit->order.count < BLOCKS_IN_UNIT && is_near(unit->range, block) &&
           may_share_unit(unit_block(file, unit, 0), block);
}

/* `next` is the unit above the block, which lies in none. */
static int plan_between_units(struct file_addition *addition, size_t next,
                              const struct block *block)
{
    const struct debugger_file *file = addition->file;
    struct growing_unit *const *units = file->units.items;
    bool joins_lower = next && takes_neighbour(file, units[next - 1], block);
    if (joins_lower || (next < file->units.count && takes_neighbour(file, units[next], block))) {
        addition->at = joins_lower ? (struct file_cursor){next - 1, units[next - 1]->order.count}
                                   : (struct file_cursor){next, 0};
        int error = plan_into_unit(addition, block);
        if (error != -EAGAIN)
            return error;
        if (units[addition->at.unit]->order.count < BLOCKS_IN_UNIT / 2)
            return plan_rewrite(addition, block);
    }
    addition->way = AS_NEW_UNIT;
    addition->at.unit = next;
    return plan_units(addition, (struct block_list){&block, 1}, model_among(file, next, block));
}

int jitsym__debugger_growth_plan(struct file_addition *addition, struct debugger_file *file,
                                 const struct block *block)
{
    addition->file = file;
    addition->at = jitsym__debugger_file_seek(file, block->start);
    int error;
    if (addition->at.slot) {
        error = plan_into_unit(addition, block);
        if (error == -EAGAIN)
            error = plan_rewrite(addition, block);
    } else {
        error = plan_between_units(addition, addition->at.unit, block);
    }
    if (error)
        addition->file = NULL;
    return error;
}

void jitsym__debugger_growth_apply(struct file_addition *addition)
{
    struct debugger_file *file = addition->file;
    struct file_cursor at = addition->at;
    if (addition->way == INTO_UNIT) {
        jitsym__debugger_batch_place_block(&addition->batch, file, file->units.items[at.unit],
                                           at.slot);
    } else if (addition->way == AS_NEW_UNIT) {
        jitsym__debugger_batch_place_units(&addition->batch, file, at.unit);
    } else {
        /* For a moment its blocks are there twice, which is better than not at all. */
        jitsym__debugger_batch_place_units(&addition->batch, file, at.unit + 1);
        jitsym__debugger_file_drop_unit(file, at.unit);
    }
    jitsym__debugger_file_update_bounds(file);
    addition->file = NULL;
}

void jitsym__debugger_growth_cancel(struct file_addition *addition)
{
    if (addition->file && addition->way == INTO_UNIT)
        addition->file->units.items[addition->at.unit]->state.registers =
            addition->registers_before;
    jitsym__debugger_batch_clear(&addition->batch);
    addition->file = NULL;
}
