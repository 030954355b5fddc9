#include "tool/shadow/frames.h"

#include "tool/shadow/carriers.h"

enum {
    ROWS_IN_AN_FDE = 16 /* gdb runs one from its start for each frame */
};

/* Its value is what the expression makes of the frame's CFA. */
static void put_rule(struct buffer *out, unsigned carrier, struct expression *expression)
{
    put_operation(out, DW_CFA_val_expression, carrier);
    put_expression(out, expression);
}

static void put_offset_rule(struct buffer *out, unsigned carrier, uint64_t from_guest_cfa)
{
    struct expression rule;
    expression_begin(&rule);
    put_addition(&rule.bytes, from_guest_cfa - CFA_BIAS);
    put_rule(out, carrier, &rule);
}

static size_t begin_frame_entry(struct buffer *out, uint32_t cie)
{
    put_u32(out, 0);
    put_u32(out, cie);
    return out->size - sizeof cie;
}

static void end_frame_entry(struct buffer *out, size_t begin)
{
    put_padding(out, begin - sizeof(uint32_t), sizeof(uint64_t));
    end_length(out, begin);
}

static void put_cie(struct buffer *out)
{
    size_t begin = begin_frame_entry(out, UINT32_MAX);
    put_u8(out, 1);      /* version */
    put_string(out, ""); /* augmentation */
    put_uleb(out, 1);    /* code alignment */
    put_sleb(out, 1);    /* data alignment */
    put_u8(out, PC_CARRIER);
    put_offset_rule(out, STACK_CARRIER, 0);
    put_operation(out, DW_CFA_undefined, CPU_CARRIER);
    for (size_t i = 0; i < MOST_KEPT; i++)
        put_operation(out, DW_CFA_same_value, carriers[i].number);
    end_frame_entry(out, begin);
}

static void put_cfa(struct buffer *out, const struct shadow *shadow, const struct frame_row *row)
{
    struct expression cfa;
    expression_begin(&cfa);
    carriers_put_value(&cfa.bytes, shadow, row->cfa_register);
    put_addition(&cfa.bytes, CFA_BIAS + row->cfa_offset);
    put_u8(out, DW_CFA_def_cfa_expression);
    put_expression(out, &cfa);
}

static void put_return(struct buffer *out, const struct shadow *shadow, const struct frame_row *row)
{
    if (row->return_offset == LOST) {
        put_operation(out, DW_CFA_undefined, PC_CARRIER);
        return;
    }
    struct expression rule;
    expression_begin(&rule);
    if (row->return_offset == STILL_IN_REGISTER) {
        carriers_put_value(&rule.bytes, shadow, row->return_register);
    } else {
        put_addition(&rule.bytes, shadow->memory + row->return_offset - CFA_BIAS);
        put_u8(&rule.bytes, DW_OP_deref_size);
        put_u8(&rule.bytes, shadow->abi->word_size);
    }
    if (shadow->abi->return_mask != UINT64_MAX) {
        put_operation(&rule.bytes, DW_OP_constu, shadow->abi->return_mask);
        put_u8(&rule.bytes, DW_OP_and);
    }
    put_addition(&rule.bytes, shadow->offset);
    put_rule(out, PC_CARRIER, &rule);
}

/* Writes what differs from the row before, which is NULL for an FDE's first. */
static void put_row(struct buffer *out, const struct shadow *shadow, const struct frame_row *row,
                    const struct frame_row *before)
{
    if (before) {
        put_u8(out, DW_CFA_advance_loc4);
        put_u32(out, row->start - before->start);
    }
    if (!before || row->cfa_register != before->cfa_register ||
        row->cfa_offset != before->cfa_offset)
        put_cfa(out, shadow, row);
    if (!before || row->return_offset != before->return_offset ||
        row->return_register != before->return_register)
        put_return(out, shadow, row);
    for (size_t i = 0; i < abi_kept_count(shadow->abi); i++) {
        if (row->saved[i] == (before ? before->saved[i] : STILL_IN_REGISTER))
            continue;
        if (row->saved[i] == STILL_IN_REGISTER)
            put_operation(out, DW_CFA_same_value, carriers[i].number);
        else if (row->saved[i] == LOST)
            put_operation(out, DW_CFA_undefined, carriers[i].number);
        else
            put_offset_rule(out, carriers[i].number, shadow->memory + row->saved[i]);
    }
}

void frames_put(struct buffer *out, const struct shadow *shadow, const row_vector *rows)
{
    put_cie(out);
    const struct frame_row *last = &vector_last(rows);
    for (const struct frame_row *first = rows->items; first < last;) {
        const struct frame_row *end = first;
        while (end->cfa_register != NO_REGISTER && end - first < ROWS_IN_AN_FDE)
            end++;
        if (end == first) {
            first++;
            continue;
        }
        size_t begin = begin_frame_entry(out, 0);
        put_u64(out, in_shadow(shadow, first->start));
        put_u64(out, end->start - first->start);
        for (const struct frame_row *row = first; row < end; row++)
            put_row(out, shadow, row, row == first ? NULL : row - 1);
        end_frame_entry(out, begin);
        first = end;
    }
}
