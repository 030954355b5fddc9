#include "dwarf/zones.h"

#include "dwarf/variables.h"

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
    die_end(&die, writer->abbreviations);
    die_begin(&die, writer->info, DW_TAG_label, false);
    die_literal(&die, DW_AT_name, "jitsym_statement");
    die_address(&die, DW_AT_low_pc, zones->block->start + offset);
    die_end(&die, writer->abbreviations);
    die_end_children(writer->info);
}

static bool is_stale(const struct jitsym_insn *insn)
{
    return insn->flags & JITSYM_INSN_STALE_REGISTERS;
}

/* Brings `end` forward to where the registers' state changes. Returns whether they are stale. */
static bool follow_registers(struct zones *zones, uint32_t *end)
{
    const struct jitsym_insn *insns = zones->stretch->insns;
    size_t count = zones->stretch->insn_count;
    while (zones->insn + 1 < count && insns[zones->insn + 1].host_offset <= zones->offset)
        zones->insn++;
    for (size_t i = zones->insn + 1; i < count && insns[i].host_offset < *end; i++) {
        if (is_stale(&insns[i]) != is_stale(&insns[zones->insn]))
            *end = insns[i].host_offset;
    }
    return count && is_stale(&insns[zones->insn]);
}

/* A guest's register is there at every depth. */
static bool belongs_in_zones(const struct zones *zones, const struct variable *variable)
{
    return variable->flags & VARIABLE_IN_ZONES && variable->end > zones->offset &&
           (variable->guest_register || variable->depth == zones->depth);
}

static uint32_t next_change_of_variables(const struct zones *zones, uint32_t limit)
{
    for (size_t i = 0; i < zones->block->variable_count; i++) {
        const struct variable *variable = &block_variables(zones->block)[i];
        uint32_t change = variable->start > zones->offset ? variable->start : variable->end;
        if (belongs_in_zones(zones, variable) && change < limit)
            limit = change;
    }
    return limit;
}

static void put_variables_of_zone(const struct zones *zones, bool are_stale)
{
    const struct unit_writer *writer = zones->writer;
    const struct unit_state *state = writer->state;
    size_t first_die =
        state->registers.first_die + (are_stale ? 0 : zones->block->owner->register_count);
    for (size_t i = 0; i < zones->block->variable_count && !writer->info->failed; i++) {
        const struct variable *variable = &block_variables(zones->block)[i];
        if (!belongs_in_zones(zones, variable) || variable->start > zones->offset)
            continue;
        size_t number = variable->guest_register;
        jitsym__variables_put_in_zone(writer, zones->block, variable,
                                      number ? state->register_dies.items[first_die + number - 1]
                                             : 0);
    }
    die_end_children(writer->info);
}

/* It lasts until a register or a variable changes, or a statement must be set apart. */
static void put_zone_of_values(struct zones *zones, uint32_t limit)
{
    bool has_children = zones->block->flags & BLOCK_VARIABLES_IN_ZONES;
    uint32_t end = next_second_part(zones, zones->offset + 1);
    end = end < limit ? end : limit;
    if (has_children)
        end = next_change_of_variables(zones, end);
    bool are_stale = follow_registers(zones, &end);

    const struct register_set *set = &zones->writer->state->registers;
    struct die die;
    begin_zone(&die, zones, zones->offset, end, has_children);
    if (has_register_zones(zones->writer, zones->block))
        die_reference(&die, DW_AT_abstract_origin, are_stale ? set->stale : set->current);
    die_end(&die, zones->writer->abbreviations);
    if (has_children)
        put_variables_of_zone(zones, are_stale);
    zones->offset = end;
}

void jitsym__zones_put(struct zones *zones, uint32_t end)
{
    while (zones->offset < end && (has_register_zones(zones->writer, zones->block) ||
                                   zones->block->flags & BLOCK_VARIABLES_IN_ZONES))
        put_zone_of_values(zones, end);
    for (uint32_t offset; (offset = next_second_part(zones, zones->offset)) < end;) {
        set_apart(zones, offset);
        zones->offset = offset + 1;
    }
}
