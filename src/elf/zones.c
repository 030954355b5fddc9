#include "elf/zones.h"

/* Of the first statement that must be set apart, from an offset on. UINT32_MAX if there is none. */
static uint32_t next_second_part(struct zones *zones, uint32_t from)
{
    for (; zones->mark < zones->stretch->mark_count; zones->mark++) {
        const struct mark *mark = &zones->stretch->marks[zones->mark];
        if (mark->is_second_part && mark->offset >= from)
            return mark->offset;
    }
    return UINT32_MAX;
}

static void begin_zone(struct die *die, const struct zones *zones, uint32_t start, uint32_t end,
                       bool has_children)
{
    die_begin(die, zones->writer->info, DW_TAG_lexical_block, has_children);
    die_address(die, DW_AT_low_pc, zones->block->start + start);
    die_number(die, DW_AT_high_pc, end - start);
}

/* gdb ignores a block that declares nothing, and `info locals` shows no label. */
static void set_apart(const struct zones *zones, uint32_t offset)
{
    const struct unit_writer *writer = zones->writer;
    struct die die;
    begin_zone(&die, zones, offset, offset + 1, true);
    jitsym__die_end(&die, writer->abbreviations);
    die_begin(&die, writer->info, DW_TAG_label, false);
    die_string(&die, DW_AT_name, "jitsym_statement");
    die_address(&die, DW_AT_low_pc, zones->block->start + offset);
    jitsym__die_end(&die, writer->abbreviations);
    die_end_children(writer->info);
}

static bool is_stale(const struct jitsym_insn *insn)
{
    return insn->flags & JITSYM_INSN_STALE_REGISTERS;
}

/* It lasts until the registers' state changes, or a statement must be set apart. */
static void put_register_zone(struct zones *zones, uint32_t limit)
{
    const struct jitsym_insn *insns = zones->stretch->insns;
    size_t count = zones->stretch->insn_count;
    while (zones->insn + 1 < count && insns[zones->insn + 1].host_offset <= zones->offset)
        zones->insn++;
    uint32_t end = next_second_part(zones, zones->offset + 1);
    end = end < limit ? end : limit;
    for (size_t i = zones->insn + 1; i < count && insns[i].host_offset < end; i++) {
        if (is_stale(&insns[i]) != is_stale(&insns[zones->insn]))
            end = insns[i].host_offset;
    }

    const struct register_set *set = &zones->writer->state->registers;
    struct die die;
    begin_zone(&die, zones, zones->offset, end, false);
    die_reference(&die, DW_AT_abstract_origin,
                  is_stale(&insns[zones->insn]) ? set->stale : set->current);
    jitsym__die_end(&die, zones->writer->abbreviations);
    zones->offset = end;
}

void jitsym__zones_put(struct zones *zones, uint32_t end)
{
    while (zones->offset < end && has_register_zones(zones->writer, zones->block))
        put_register_zone(zones, end);
    for (uint32_t offset; (offset = next_second_part(zones, zones->offset)) < end;) {
        set_apart(zones, offset);
        zones->offset = offset + 1;
    }
}
