#include "gdb/symfile/debugger_file.h"

#include "elf/cfi.h"
#include "util/ordered.h"

void jitsym__debugger_file_free(struct debugger_file *file)
{
    FOR_EACH (unit, &file->units)
        jitsym__growing_unit_free(*unit);
    vector_free(&file->units);
    vector_free(&file->placements);
    abbreviations_free(&file->abbreviations);
    free(file->elf.bytes);
}

struct search {
    const struct placement *placements;
    uint64_t address;
};

static int unit_starts_from(const void *unit, const void *address)
{
    return (*(struct growing_unit *const *)unit)->range.start >= *(const uint64_t *)address;
}

static int block_starts_from(const void *number, const void *key)
{
    const struct search *search = key;
    return search->placements[*(const uint32_t *)number].block->start >= search->address;
}

struct file_cursor jitsym__debugger_file_seek(const struct debugger_file *file, uint64_t address)
{
    if (address > file->last_start)
        return (struct file_cursor){file->units.count, 0};
    size_t next =
        first_pointer_above(file->units.items, file->units.count, &address, unit_starts_from);
    if (!next)
        return (struct file_cursor){0};
    const struct growing_unit *unit = file->units.items[next - 1];
    const struct search search = {file->placements.items, address};
    size_t slot = vector_first_above(&unit->order, &search, block_starts_from);
    return slot < unit->order.count ? (struct file_cursor){next - 1, slot}
                                    : (struct file_cursor){next, 0};
}

/* Its symbols reach to those of the next placement. */
static void blank_symbols(struct debugger_file *file, const struct placement *placement)
{
    size_t end = placement == &vector_last(&file->placements) ? file->elf.used.bytes[AREA_SYMBOLS]
                                                              : placement[1].symbols;
    for (size_t at = placement->symbols; at < end; at += sizeof(ElfW(Sym))) {
        ElfW(Sym) *symbol = (void *)(area_start(&file->elf, AREA_SYMBOLS) + at);
        STORE_IN_ORDER(symbol->st_shndx, SHN_UNDEF);
        *symbol = (ElfW(Sym)){0};
    }
}

static void blank_outside_unit(struct debugger_file *file, struct placement *placement)
{
    blank_symbols(file, placement);
    jitsym__cfi_blank_debug_fde(area_start(&file->elf, AREA_FRAMES) + placement->frame);
    STORE_IN_ORDER(placement->block, NULL);
    file->live_count--;
}

void jitsym__debugger_file_drop_unit(struct debugger_file *file, size_t index)
{
    struct growing_unit *unit = file->units.items[index];
    STORE_IN_ORDER(unit_info(&file->elf, unit)[UNIT_CODE], file->dead_unit_code);
    FOR_EACH (number, &unit->order)
        blank_outside_unit(file, &file->placements.items[*number]);
    jitsym__growing_elf_drop_code(&file->elf, unit->section);
    jitsym__growing_unit_free(unit);
    vector_remove(&file->units, index);
}

void jitsym__debugger_file_update_bounds(struct debugger_file *file)
{
    if (!file->units.count)
        return;
    const struct growing_unit *last = vector_last(&file->units);
    file->first_start = file->units.items[0]->range.start;
    file->last_start = unit_block(file, last, last->order.count - 1)->start;
    file->end = last->range.end;
}

static void blank_inside_unit(struct debugger_file *file, const struct growing_unit *unit,
                              const struct placement *placement)
{
    unsigned char *program = unit_program(&file->elf, unit);
    STORE_IN_ORDER(unit_info(&file->elf, unit)[placement->marker], file->dead_block_code);
    jitsym__lines_blank(program + placement->rows);
}

void jitsym__debugger_file_hide_marked(struct debugger_file *file)
{
    FOR_EACH (unit, &file->units) {
        FOR_EACH (number, &(*unit)->order) {
            const struct placement *placement = &file->placements.items[*number];
            if (placement->block->is_hidden_from_debugger) {
                blank_inside_unit(file, *unit, placement);
                blank_symbols(file, placement);
            }
        }
    }
}

void jitsym__debugger_file_remove(struct debugger_file *file, struct file_cursor *cursor)
{
    struct growing_unit *unit = file->units.items[cursor->unit];
    if (unit->order.count == 1) {
        jitsym__debugger_file_drop_unit(file, cursor->unit);
        jitsym__debugger_file_update_bounds(file);
        return;
    }
    struct placement *placement = &file->placements.items[unit->order.items[cursor->slot]];
    blank_inside_unit(file, unit, placement);
    blank_outside_unit(file, placement);
    vector_remove(&unit->order, cursor->slot);

    size_t last = unit->order.count - 1;
    if (cursor->slot == 0 || cursor->slot > last) {
        const struct range range = {unit_block(file, unit, 0)->start,
                                    block_end(unit_block(file, unit, last))};
        jitsym__growing_unit_set_range(&file->elf, unit, range);
        jitsym__debugger_file_update_bounds(file);
    }
    if (cursor->slot > last)
        *cursor = (struct file_cursor){cursor->unit + 1, 0};
}

void jitsym__debugger_file_forget_owner(struct debugger_file *file, const struct block_owner *owner)
{
    FOR_EACH (unit, &file->units) {
        if ((*unit)->state.registers.owner == owner)
            (*unit)->state.registers.owner = NULL;
    }
}
