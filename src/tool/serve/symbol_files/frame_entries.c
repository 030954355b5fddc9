#include "tool/serve/symbol_files/frame_entries.h"

#include <dwarf.h>

#include "elf/encoding.h"
#include "tool/common/tool.h"

static int dwarf_number(const struct frame_writer *writer, int number)
{
    if (number == writer->convention->link)
        return writer->convention->links_dwarf_number;
    return number == POWERPC_R0 ? 0 : number;
}

static struct rule rule_for(const struct frame_writer *writer, const struct frame_state *state,
                            int number)
{
    struct save_slot slot = state->slots[number];
    if (slot.size && slot.size < writer->register_size)
        return (struct rule){RULE_SAVED_HALF, slot.offset};
    if (slot.size) {
        int low_half = writer->draft.identity.is_big_endian ? slot.size - writer->register_size : 0;
        return (struct rule){RULE_SAVED, slot.offset + low_half};
    }
    int holder = state_holder(state, number);
    if (holder == NO_REGISTER)
        return (struct rule){RULE_LOST, 0};
    return holder == number ? (struct rule){RULE_SAME, 0} : (struct rule){RULE_REGISTER, holder};
}

static void put_saved_half(struct frame_writer *writer, int32_t offset)
{
    /* The expression's stack starts with the CFA on it. */
    const unsigned char load[] = {DW_OP_plus, DW_OP_deref_size, 4};
    const unsigned char extend[] = {DW_OP_const1u, 32, DW_OP_shl, DW_OP_const1u, 32, DW_OP_shra};
    struct buffer expression = {0};
    put_u8(&expression, DW_OP_consts);
    put_sleb(&expression, offset);
    put_bytes(&expression, load, sizeof load);
    if (writer->convention->extends_signs)
        put_bytes(&expression, extend, sizeof extend);
    put_uleb(&writer->out, expression.size);
    put_buffer(&writer->out, &expression);
    buffer_free(&expression);
}

static void put_rule(struct frame_writer *writer, int number, struct rule rule)
{
    static const uint8_t opcodes[] = {[RULE_SAME] = DW_CFA_same_value,
                                      [RULE_LOST] = DW_CFA_undefined,
                                      [RULE_REGISTER] = DW_CFA_register,
                                      [RULE_SAVED] = DW_CFA_offset_extended_sf,
                                      [RULE_SAVED_HALF] = DW_CFA_val_expression};
    put_u8(&writer->out, opcodes[rule.kind]);
    put_uleb(&writer->out, dwarf_number(writer, number));
    if (rule.kind == RULE_REGISTER)
        put_uleb(&writer->out, dwarf_number(writer, rule.number));
    else if (rule.kind == RULE_SAVED)
        put_sleb(&writer->out, rule.number);
    else if (rule.kind == RULE_SAVED_HALF)
        put_saved_half(writer, rule.number);
}

/* Pads the record that starts there, and fills in its length. */
static void end_record(struct frame_writer *writer, size_t start)
{
    put_padding(&writer->out, start, writer->draft.identity.word_size);
    require_memory(!writer->out.failed);
    draft_store_number(&writer->draft, writer->out.data + start,
                       writer->out.size - start - sizeof(uint32_t), sizeof(uint32_t));
}

void frame_entries_put_common(struct frame_writer *writer)
{
    struct buffer *out = &writer->out;
    put_u32(out, 0);                                     /* length */
    put_u32(out, UINT32_MAX);                            /* CIE_id */
    put_u8(out, 1);                                      /* version */
    put_string(out, "");                                 /* augmentation */
    put_uleb(out, 1);                                    /* code_alignment_factor */
    put_sleb(out, 1);                                    /* data_alignment_factor */
    put_u8(out, writer->convention->links_dwarf_number); /* return_address_register */
    put_u8(out, DW_CFA_def_cfa);
    put_uleb(out, writer->convention->stack_pointer);
    put_uleb(out, 0);
    for (int i = 0; i < REGISTER_COUNT; i++) {
        if (is_preserved(writer->convention, i))
            put_rule(writer, i, (struct rule){RULE_SAME, 0});
    }
    end_record(writer, 0);
}

static void begin_entry(struct frame_writer *writer, uint64_t start)
{
    uint8_t word_size = writer->draft.identity.word_size;
    writer->is_in_entry = true;
    writer->entry_offset = writer->out.size;
    writer->entry_start = writer->row_start = start;
    writer->row = (struct row){.base = writer->convention->stack_pointer};
    put_u32(&writer->out, 0);                                         /* length */
    put_u32(&writer->out, 0);                                         /* CIE_pointer */
    draft_put_number(&writer->draft, &writer->out, start, word_size); /* initial_location */
    put_zeros(&writer->out, word_size);                               /* address_range */
}

static void end_entry(struct frame_writer *writer, uint64_t end)
{
    if (!writer->is_in_entry)
        return;
    writer->is_in_entry = false;
    end_record(writer, writer->entry_offset);
    uint8_t word_size = writer->draft.identity.word_size;
    size_t address_range = writer->entry_offset + 2 * sizeof(uint32_t) + word_size;
    draft_store_number(&writer->draft, writer->out.data + address_range, end - writer->entry_start,
                       word_size);
}

static void advance(struct frame_writer *writer, uint64_t address)
{
    uint64_t distance = address - writer->row_start;
    writer->row_start = address;
    if (distance > DW_CFA_OPERAND_MASK) {
        put_u8(&writer->out, DW_CFA_advance_loc4);
        draft_put_number(&writer->draft, &writer->out, distance, sizeof(uint32_t));
    } else if (distance) {
        put_u8(&writer->out, DW_CFA_advance_loc | distance);
    }
}

static void put_cfa(struct frame_writer *writer, int base, int64_t offset)
{
    if (base == BACK_CHAIN) {
        const unsigned char expression[] = {DW_OP_breg0 + writer->convention->stack_pointer, 0,
                                            DW_OP_deref};
        put_u8(&writer->out, DW_CFA_def_cfa_expression);
        put_uleb(&writer->out, sizeof expression);
        put_bytes(&writer->out, expression, sizeof expression);
    } else {
        put_u8(&writer->out, DW_CFA_def_cfa_sf);
        put_uleb(&writer->out, dwarf_number(writer, base));
        put_sleb(&writer->out, offset);
    }
}

/* An entry ends where the CFA cannot be found, which leaves gdb to its own guess there. */
static void put_row(struct frame_writer *writer, uint64_t address, const struct frame_state *state)
{
    if (!state || state_base(state) == NO_REGISTER) {
        end_entry(writer, address);
        return;
    }
    if (!writer->is_in_entry)
        begin_entry(writer, address);
    struct row *row = &writer->row;
    int base = state_base(state);
    int64_t offset = base == BACK_CHAIN ? 0 : -(int64_t)state->values[base].number;
    if (base != row->base || offset != row->offset) {
        advance(writer, address);
        put_cfa(writer, row->base = base, row->offset = offset);
    }
    for (int i = 0; i < REGISTER_COUNT; i++) {
        struct rule rule =
            is_preserved(writer->convention, i) ? rule_for(writer, state, i) : row->rules[i];
        if (rule.kind != row->rules[i].kind || rule.number != row->rules[i].number) {
            advance(writer, address);
            put_rule(writer, i, row->rules[i] = rule);
        }
    }
}

/* gdb looks a caller up by the byte before its return address. By then the callee is running. */
static void put_call(struct frame_writer *writer, uint64_t return_address,
                     const struct code_step *call)
{
    struct frame_state state = flow_after(call, true);
    state_call(&state, NO_CALL);
    put_row(writer, return_address - 1, &state);
}

void frame_entries_put_function(struct frame_writer *writer, const struct function_code *function)
{
    uint64_t address = function->start;
    const struct code_step *transfer = NULL; /* whose delay slot comes next */
    FOR_EACH (step, &function->steps) {
        if (transfer) {
            struct frame_state state = flow_after(transfer, false);
            if (step->is_reached)
                state_join(&state, &step->before);
            put_row(writer, address, &state);
        } else {
            put_row(writer, address, step->is_reached ? &step->before : NULL);
        }
        address += INSTRUCTION_SIZE;
        const struct code_step *own =
            step->is_reached && is_transfer(&step->instruction) ? step : NULL;
        const struct code_step *ending = writer->convention->delay_slots ? transfer : own;
        if (ending && ending->instruction.operation == OP_CALL)
            put_call(writer, address, ending);
        transfer = writer->convention->delay_slots ? own : NULL;
    }
    end_entry(writer, address);
}
