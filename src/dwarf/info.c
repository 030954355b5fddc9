#include "dwarf/info.h"

#include "dwarf/unit_writer.h"
#include "dwarf/variables.h"
#include "dwarf/zones.h"

static uint32_t put_registers(const struct unit_writer *writer, const struct block_owner *owner,
                              bool are_current, die_offset_vector *dies)
{
    return jitsym__guest_registers_put(writer->info, writer->abbreviations, writer->origin, owner,
                                       are_current, dies);
}

/* Zones name single registers too, so the current ones are written again with their offsets kept.
 */
static void put_registers_for_zones(const struct unit_writer *writer, struct register_set *set)
{
    static const struct block_owner without_registers;
    die_offset_vector *dies = &writer->state->register_dies;
    dies->failed = false;
    set->first_die = dies->count;
    set->stale = put_registers(writer, set->owner, false, dies);
    set->current = put_registers(writer, set->owner, true, dies);
    set->empty = put_registers(writer, &without_registers, false, NULL);
    writer->info->failed |= dies->failed;
}

void jitsym__info_put_shared(const struct unit_writer *writer, const struct block *block)
{
    struct register_set *set = &writer->state->registers;
    if (!has_registers(writer, block) && block->scope_count == 1 && !block->variable_count)
        return;
    if (set->owner != block->owner)
        *set = (struct register_set){block->owner,
                                     .current = put_registers(writer, block->owner, true, NULL)};
    if (has_register_zones(writer, block) && !set->stale)
        put_registers_for_zones(writer, set);
    if (has_variables(writer, block))
        jitsym__variables_put_types(writer, block);
}

void jitsym__info_put_block(const struct unit_writer *writer, const struct block *block,
                            uint32_t name)
{
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        jitsym__lines_put_rows(writer->program, &writer->state->files, block, &stretch,
                               writer->naming);
        jitsym__functions_put(writer, block, &stretch, name);
    }
}

void jitsym__info_begin_unit(const struct unit_writer *writer, struct block_list list)
{
    const char *name = "";
    uint8_t language = DW_LANG_C99;
    for (size_t i = 0; i < list.count; i++) {
        const struct block *block = list.blocks[i];
        if (jitsym__naming_needs_cxx(block))
            language = DW_LANG_C_plus_plus;
        /* gdb would take it for the file of every function that has none. */
        if (!*name && block->row_count && writer->naming != NAMING_GDB)
            name = block_file(block, block_rows(block)->file);
    }

    put_u32(writer->info, 0); /* length */
    put_u16(writer->info, DWARF_VERSION);
    put_u32(writer->info, 0); /* every unit shares the one table of abbreviations */
    put_u8(writer->info, sizeof(void *));

    /* As one of a file's first DIEs, it has a code of one byte. */
    struct die die;
    die_begin(&die, writer->info, DW_TAG_compile_unit, true);
    die_byte(&die, DW_AT_language, language);
    die_address(&die, DW_AT_low_pc, list_start(list));
    die_address(&die, DW_AT_high_pc, list_end(list));
    put_u32(die_attribute(&die, DW_AT_stmt_list, DW_FORM_sec_offset), 0);
    die_string(&die, DW_AT_name, *name ? name : "generated-code");
    die_end(&die, writer->abbreviations);
}
