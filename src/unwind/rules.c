#include "unwind/region.h"

#include "elf/expression.h"

enum {
    /* Where libgcc keeps the PC of a frame that a signal has interrupted. In others it is unset. */
    AARCH64_INTERRUPTED_PC = 96
};

struct rule_writer {
    struct expression rule;
    const struct region *region;
    const struct layouts *layouts;
    const struct host *host;
    /*
     * On AArch64, libgcc has no register for the PC of a frame that has made a call. The link
     * register has the same value there.
     */
    bool pc_is_link_register;
    uint16_t pc_register;
};

/* The address to which the latest call returns, if this frame has made one. */
static void push_return_address(struct rule_writer *writer)
{
    const struct host *host = writer->host;
    if (host->pushed_by_call) {
        expression_register(&writer->rule, host->stack_register, -host->pushed_by_call);
        expression_operation(&writer->rule, DW_OP_deref);
    } else {
        expression_register(&writer->rule, host->return_column, 0);
        expression_apply(&writer->rule, DW_OP_and, host_address_mask());
    }
}

static void push_pc(struct rule_writer *writer)
{
    if (writer->pc_is_link_register)
        push_return_address(writer);
    else
        expression_register(&writer->rule, writer->pc_register, 0);
}

/* Pushes the address of the slot for the byte before the PC. */
static void push_previous_slot(struct rule_writer *writer)
{
    struct expression *rule = &writer->rule;
    const struct range range = writer->region->range;
    push_pc(writer);
    expression_apply(rule, DW_OP_minus, range.start - (SPARE_SLOTS - 1));
    if (writer->pc_is_link_register) {
        /*
         * An unwinder with which the region is registered uses this rule after a signal too, and
         * the register may then point anywhere. Multiply by 0 unless it lies in the region.
         */
        expression_operation(rule, DW_OP_dup);
        expression_apply(rule, DW_OP_gt, 0);
        expression_operation(rule, DW_OP_over);
        expression_apply(rule, DW_OP_lt, range.end - range.start + SPARE_SLOTS);
        expression_operation(rule, DW_OP_and);
        expression_operation(rule, DW_OP_mul);
    }
    expression_apply(rule, DW_OP_mul, sizeof(uint16_t));
    expression_number(rule, DW_OP_plus_uconst, (uintptr_t)writer->region->slots);
}

/*
 * Pushes the address of the PC's layout. A call that never returns can be followed by code with
 * another layout, so a PC that is a return address takes that of the byte before it. The stack is
 * only asked where a call may end, since it may have overflowed.
 */
static void push_layout(struct rule_writer *writer)
{
    struct expression *rule = &writer->rule;
    push_previous_slot(writer);
    expression_operation(rule, DW_OP_dup);
    expression_number(rule, DW_OP_deref_size, sizeof(uint16_t));
    expression_apply(rule, DW_OP_lt, SLOT_ENDS_CALL);
    size_t follows_no_call = expression_jump(rule, DW_OP_bra);
    push_return_address(writer);
    push_pc(writer);
    expression_operation(rule, DW_OP_eq);
    size_t is_in_call = expression_jump(rule, DW_OP_bra);
    expression_land(rule, follows_no_call);
    expression_number(rule, DW_OP_plus_uconst, sizeof(uint16_t));
    expression_land(rule, is_in_call);
    expression_number(rule, DW_OP_deref_size, sizeof(uint16_t));
    expression_apply(rule, DW_OP_and, SLOT_ENDS_CALL - 1);
    expression_apply(rule, DW_OP_mul, sizeof(struct layout));
    expression_number(rule, DW_OP_plus_uconst, (uintptr_t)writer->layouts->table);
}

/* Replaces a layout's address by one of its fields. */
static void load_field(struct expression *rule, size_t offset)
{
    expression_number(rule, DW_OP_plus_uconst, offset);
    expression_operation(rule, DW_OP_deref);
}

/* Replaces an address and a place, which is an offset from it plus 1, by the word there. */
static void load_from_place(struct expression *rule)
{
    expression_operation(rule, DW_OP_plus);
    expression_apply(rule, DW_OP_minus, 1);
    expression_operation(rule, DW_OP_deref);
}

/* Replaces a register's number by its value. */
static void load_cfa_register(struct rule_writer *writer)
{
    struct expression *rule = &writer->rule;
    const struct host *host = writer->host;
    size_t found[MOST_KEPT_REGISTERS];
    for (size_t i = 0; i < host->kept_address_count; i++) {
        expression_operation(rule, DW_OP_dup);
        expression_apply(rule, DW_OP_ne, host->kept[i]);
        size_t is_another = expression_jump(rule, DW_OP_bra);
        expression_register(rule, host->kept[i], 0);
        found[i] = expression_jump(rule, DW_OP_skip);
        expression_land(rule, is_another);
    }
    expression_register(rule, host->stack_register, 0);
    for (size_t i = 0; i < host->kept_address_count; i++)
        expression_land(rule, found[i]);
    expression_operation(rule, DW_OP_swap);
    expression_operation(rule, DW_OP_drop);
}

/* Replaces that value by the word that stands for it, if the layout below it has one. */
static void load_stored_base(struct expression *rule)
{
    expression_operation(rule, DW_OP_over);
    load_field(rule, offsetof(struct layout, base_place));
    expression_operation(rule, DW_OP_dup);
    size_t is_stored = expression_jump(rule, DW_OP_bra);
    expression_operation(rule, DW_OP_drop);
    size_t is_in_register = expression_jump(rule, DW_OP_skip);
    expression_land(rule, is_stored);
    load_from_place(rule);
    expression_land(rule, is_in_register);
}

static void put_cfa_rule(struct buffer *out, struct rule_writer *writer)
{
    struct expression *rule = &writer->rule;
    expression_begin(rule);
    push_layout(writer);
    expression_operation(rule, DW_OP_dup);
    load_field(rule, offsetof(struct layout, cfa_register));
    load_cfa_register(writer);
    load_stored_base(rule);
    expression_operation(rule, DW_OP_swap);
    load_field(rule, offsetof(struct layout, cfa_offset));
    expression_operation(rule, DW_OP_plus);
    put_u8(out, DW_CFA_def_cfa_expression);
    put_expression(out, rule);
}

/* The unwinder has pushed the CFA. `field` has the register's place. */
static void put_register_rule(struct buffer *out, struct rule_writer *writer, uint8_t reg,
                              size_t field)
{
    struct expression *rule = &writer->rule;
    expression_begin(rule);
    push_layout(writer);
    load_field(rule, field);
    expression_operation(rule, DW_OP_dup);
    size_t is_saved = expression_jump(rule, DW_OP_bra);
    expression_register(rule, reg, 0);
    size_t is_unchanged = expression_jump(rule, DW_OP_skip);
    expression_land(rule, is_saved);
    load_from_place(rule);
    expression_land(rule, is_unchanged);
    if (reg == writer->host->return_column) {
        push_layout(writer);
        load_field(rule, offsetof(struct layout, return_mask));
        expression_operation(rule, DW_OP_and);
    }
    put_u8(out, DW_CFA_val_expression);
    put_uleb(out, reg);
    put_expression(out, rule);
}

void jitsym__rules_put(struct buffer *out, const struct region *region,
                       const struct layouts *layouts, enum rule_reader reader)
{
    const struct host *host = layouts->host;
    struct rule_writer writer = {
        .region = region,
        .layouts = layouts,
        .host = host,
        .pc_is_link_register = reader == FOR_UNWINDER && !host->pushed_by_call,
        .pc_register =
            reader == FOR_INTERRUPTED_FRAME ? AARCH64_INTERRUPTED_PC : host->pc_register};
    put_cfa_rule(out, &writer);
    put_register_rule(out, &writer, host->return_column, offsetof(struct layout, return_place));
    for (size_t i = 0; host->kept[i]; i++)
        put_register_rule(out, &writer, host->kept[i],
                          offsetof(struct layout, kept_places) + i * sizeof(uintptr_t));
}
