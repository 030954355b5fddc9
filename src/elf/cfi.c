#include "elf/cfi.h"

#include "core/host.h"
#include "elf/encoding.h"

enum {
    DATA_ALIGNMENT = -(int)sizeof(void *),
    CIE_VERSION = 1,
    EH_FRAME_HDR_VERSION = 1
};

static void put_advance(struct buffer *out, uint32_t bytes)
{
    if (bytes <= DW_CFA_OPERAND_MASK) {
        put_u8(out, DW_CFA_advance_loc | bytes);
    } else {
        put_u8(out, DW_CFA_advance_loc4);
        put_u32(out, bytes);
    }
}

static void put_rule(struct buffer *out, const struct jitsym_frame_step *step)
{
    if (step->rule == JITSYM_FRAME_CFA) {
        put_u8(out, DW_CFA_def_cfa);
        put_uleb(out, step->reg);
        put_uleb(out, step->offset);
    } else if (step->rule == JITSYM_FRAME_RESTORED) {
        put_u8(out, DW_CFA_restore_extended);
        put_uleb(out, step->reg);
    } else if (step->offset <= 0 && step->reg <= DW_CFA_OPERAND_MASK) {
        put_u8(out, DW_CFA_offset | step->reg);
        put_uleb(out, step->offset / DATA_ALIGNMENT);
    } else {
        put_u8(out, DW_CFA_offset_extended_sf);
        put_uleb(out, step->reg);
        put_sleb(out, step->offset / DATA_ALIGNMENT);
    }
}

/*
 * lldb distrusts a table that starts like an ordinary function's frame, and guesses from the code
 * instead. It takes the same rule as an expression at its word.
 */
static void put_cfa_expression(struct buffer *out, const struct jitsym_frame_step *step)
{
    put_u8(out, DW_CFA_def_cfa_expression);
    put_register_offset(out, step->reg, step->offset);
}

/* Steps before the range hold from its start. */
static void put_steps(struct buffer *out, struct frame frame, uint32_t offset, uint32_t size,
                      bool for_debugger)
{
    uint32_t end = offset + size;
    for (size_t i = 0; i < frame.count && frame.steps[i].host_offset < end; i++) {
        if (frame.steps[i].host_offset > offset) {
            put_advance(out, frame.steps[i].host_offset - offset);
            offset = frame.steps[i].host_offset;
        }
        if (for_debugger && offset == 0 && frame.steps[i].rule == JITSYM_FRAME_CFA)
            put_cfa_expression(out, &frame.steps[i]);
        else
            put_rule(out, &frame.steps[i]);
    }
}

/* Pads with DW_CFA_nop. */
static void end_record(struct buffer *out, size_t record)
{
    size_t size = out->size - record + sizeof(uint32_t);
    put_zeros(out, align_up(size, sizeof(void *)) - size);
    end_length(out, record);
}

static void put_cie(struct buffer *out, const struct host *host, bool for_eh_frame)
{
    size_t record = begin_length(out);
    put_u32(out, for_eh_frame ? 0 : UINT32_MAX);
    put_u8(out, CIE_VERSION);
    put_string(out, for_eh_frame ? "zR" : "");
    put_u8(out, 1); /* code alignment */
    put_sleb(out, DATA_ALIGNMENT);
    put_u8(out, host->return_column);
    if (for_eh_frame) {
        put_u8(out, 1); /* size of the augmentation data */
        put_u8(out, DW_EH_PE_pcrel | DW_EH_PE_sdata4);
    }
    put_rule(out, &(struct jitsym_frame_step){0, JITSYM_FRAME_CFA, host->stack_register,
                                              host->pushed_by_call});
    if (host->pushed_by_call)
        put_rule(out, &(struct jitsym_frame_step){0, JITSYM_FRAME_SAVED, host->return_column,
                                                  -host->pushed_by_call});
    end_record(out, record);
}

void jitsym__put_debug_frame(struct buffer *out, struct block_list list)
{
    const struct host *host = jitsym__host();
    if (!host)
        return;
    put_cie(out, host, false);
    for (size_t i = 0; i < list.count; i++) {
        const struct block *block = list.blocks[i];
        size_t record = begin_length(out);
        put_u32(out, 0); /* the CIE's offset */
        put_address(out, block->start);
        put_address(out, block->size);
        put_steps(out, block_frame(block), 0, block->size, true);
        end_record(out, record);
    }
}

/* `origin` is the address that out->data would have. */
static void put_search_table(struct buffer *out, uint64_t origin, size_t cie, size_t first_fde,
                             const struct frame_range *ranges, size_t count)
{
    size_t table = out->size;
    put_u8(out, EH_FRAME_HDR_VERSION);
    put_u8(out, DW_EH_PE_pcrel | DW_EH_PE_sdata4);   /* of the pointer to .eh_frame */
    put_u8(out, DW_EH_PE_udata4);                    /* of the count */
    put_u8(out, DW_EH_PE_datarel | DW_EH_PE_sdata4); /* of the table */
    put_u32(out, cie - out->size);
    put_u32(out, count);
    for (size_t i = 0, fde = first_fde; i < count && !out->failed; i++) {
        put_u32(out, ranges[i].address - (origin + table));
        put_u32(out, fde - table);
        uint32_t length;
        memcpy(&length, out->data + fde, sizeof length);
        fde += sizeof length + length;
    }
}

size_t jitsym__put_eh_frame(struct buffer *out, uint64_t address, const struct frame_range *ranges,
                            size_t count)
{
    const struct host *host = jitsym__host();
    if (!host)
        return 0;
    size_t cie = out->size;
    uint64_t origin = address - cie;
    put_cie(out, host, true);

    size_t first_fde = out->size;
    for (size_t i = 0; i < count; i++) {
        const struct frame_range *range = &ranges[i];
        size_t record = begin_length(out);
        put_u32(out, out->size - cie);
        put_u32(out, range->address - (origin + out->size));
        put_u32(out, range->size);
        put_u8(out, 0); /* no augmentation data */
        put_steps(out, range->frame, range->offset, range->size, false);
        end_record(out, record);
    }
    put_u32(out, 0); /* terminator */

    size_t table = out->size;
    put_search_table(out, origin, cie, first_fde, ranges, count);
    return out->size - table;
}
