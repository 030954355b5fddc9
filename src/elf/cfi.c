#include "elf/cfi.h"

#include "elf/expression.h"
#include "util/host.h"
#include "util/ordered.h"

enum {
    DATA_ALIGNMENT = -(int)sizeof(void *),
    CIE_VERSION = 1,
    CIE_SIZE = 24,
    LONGEST_RULE = 1 + 2 * LEB128_MAX_SIZE,
    LONGEST_FDE_HEAD = 24,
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
    unsigned char *at = buffer_room(out, LONGEST_RULE);
    if (!at)
        return;
    if (step->rule == JITSYM_FRAME_CFA) {
        *at++ = DW_CFA_def_cfa;
        at = store_uleb(store_uleb(at, step->reg), step->offset);
    } else if (step->rule == JITSYM_FRAME_RESTORED) {
        *at++ = DW_CFA_restore_extended;
        at = store_uleb(at, step->reg);
    } else if (step->offset <= 0 && step->reg <= DW_CFA_OPERAND_MASK) {
        *at++ = DW_CFA_offset | step->reg;
        at = store_uleb(at, step->offset / DATA_ALIGNMENT);
    } else {
        *at++ = DW_CFA_offset_extended_sf;
        at = store_sleb(store_uleb(at, step->reg), step->offset / DATA_ALIGNMENT);
    }
    buffer_end_at(out, at);
}

/*
 * lldb distrusts a table that starts like an ordinary function's frame, and guesses from the code
 * instead. It takes the same rule as an expression at its word.
 */
static void put_cfa_expression(struct buffer *out, const struct jitsym_frame_step *step)
{
    put_u8(out, DW_CFA_def_cfa_expression);
    struct expression rule;
    expression_begin(&rule);
    expression_register(&rule, step->reg, step->offset);
    put_expression(out, &rule);
}

static void put_stored_cfa(struct buffer *out, const struct jitsym_frame_step *step,
                           uint32_t cfa_offset)
{
    put_u8(out, DW_CFA_def_cfa_expression);
    struct expression rule;
    expression_begin(&rule);
    expression_register(&rule, step->reg, step->offset);
    expression_operation(&rule, DW_OP_deref);
    expression_number(&rule, DW_OP_plus_uconst, cfa_offset);
    put_expression(out, &rule);
}

/*
 * Where return addresses may be signed, their rule takes the signature off, which does no harm if
 * there is none. The usual mark for a signature would serve only readers that are told the mask.
 * perf's libunwind takes no such rule, so `jitsym inject` takes the signatures off its stacks.
 */
static void put_unsigned_return(struct buffer *out, const struct jitsym_frame_step *step)
{
    struct expression rule;
    expression_begin(&rule);
    if (step->rule == JITSYM_FRAME_SAVED) {
        expression_apply(&rule, DW_OP_plus, (int64_t)step->offset); /* to the CFA */
        expression_operation(&rule, DW_OP_deref);
    } else {
        expression_register(&rule, step->reg, 0);
    }
    expression_apply(&rule, DW_OP_and, host_address_mask());
    put_u8(out, DW_CFA_val_expression);
    put_uleb(out, step->reg);
    put_expression(out, &rule);
}

/* Steps before the range hold from its start. */
static void put_steps(struct buffer *out, struct frame frame, uint32_t offset, uint32_t size,
                      bool for_debugger)
{
    uint32_t end = offset + size;
    uint32_t cfa_offset = frame.count ? jitsym__host()->pushed_by_call : 0;
    bool may_be_signed = for_debugger && host_address_mask() != UINTPTR_MAX;
    if (may_be_signed)
        put_unsigned_return(out, &(struct jitsym_frame_step){.rule = JITSYM_FRAME_RESTORED,
                                                             .reg = jitsym__host()->return_column});
    for (size_t i = 0; i < frame.count && frame.steps[i].host_offset < end; i++) {
        if (frame.steps[i].host_offset > offset) {
            put_advance(out, frame.steps[i].host_offset - offset);
            offset = frame.steps[i].host_offset;
        }
        if (frame.steps[i].rule == JITSYM_FRAME_CFA)
            cfa_offset = frame.steps[i].offset;
        if (frame.steps[i].rule == JITSYM_FRAME_STORED_BASE)
            put_stored_cfa(out, &frame.steps[i], cfa_offset);
        else if (for_debugger && offset == 0 && frame.steps[i].rule == JITSYM_FRAME_CFA)
            put_cfa_expression(out, &frame.steps[i]);
        else if (may_be_signed && frame.steps[i].rule != JITSYM_FRAME_CFA &&
                 frame.steps[i].reg == jitsym__host()->return_column)
            put_unsigned_return(out, &frame.steps[i]);
        else
            put_rule(out, &frame.steps[i]);
    }
}

/* Pads with DW_CFA_nop, and fills in the length. */
static inline void end_fde(struct buffer *out, size_t fde)
{
    put_padding(out, fde, sizeof(void *));
    end_length(out, fde + sizeof(uint32_t));
}

/* A host's numbers are small enough to be their own LEB128. */
static void put_cie(struct buffer *out, const struct host *host, bool for_eh_frame,
                    bool has_relative_addresses)
{
    unsigned char *at = buffer_room(out, CIE_SIZE);
    if (!at)
        return;
    buffer_end_at(out, at + CIE_SIZE);
    memset(at, DW_CFA_nop, CIE_SIZE);
    at = store_u32(at, CIE_SIZE - sizeof(uint32_t));
    at = store_u32(at, for_eh_frame ? 0 : UINT32_MAX);
    *at++ = CIE_VERSION;
    at = has_relative_addresses ? store_bytes(at, "zR", sizeof "zR") : store_bytes(at, "", 1);
    *at++ = 1; /* code alignment */
    at = store_sleb(at, DATA_ALIGNMENT);
    *at++ = host->return_column;
    if (has_relative_addresses) {
        *at++ = 1; /* size of the augmentation data */
        *at++ = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
    }
    *at++ = DW_CFA_def_cfa;
    *at++ = host->stack_register;
    *at++ = host->pushed_by_call;
    if (host->pushed_by_call) {
        *at++ = DW_CFA_offset | host->return_column;
        *at = host->pushed_by_call / -DATA_ALIGNMENT;
    }
}

void jitsym__cfi_put_debug_fde(struct buffer *out, const struct block *block)
{
    size_t fde = out->size;
    unsigned char *at = jitsym__host() ? buffer_room(out, LONGEST_FDE_HEAD) : NULL;
    if (!at)
        return;
    const struct frame frame = block_frame(block);
    at = store_u32(at, sizeof(uint32_t) + 2 * sizeof(void *)); /* the length without steps */
    at = store_u32(at, 0);                                     /* the CIE's offset */
    uint32_t size = block->flags & BLOCK_UNKNOWN_FRAME ? 0 : block->size; /* 0: as if blanked */
    at = store_address(at, size ? block->start : 0);
    buffer_end_at(out, store_address(at, size));
    if (!frame.count && host_address_mask() == UINTPTR_MAX)
        return;
    put_steps(out, frame, 0, size, true);
    end_fde(out, fde);
}

void jitsym__cfi_put_debug_cie(struct buffer *out)
{
    if (jitsym__host())
        put_cie(out, jitsym__host(), false, false);
}

size_t jitsym__cfi_put_lone_fde(struct buffer *out, struct range range, const struct buffer *rules,
                                bool for_eh_frame)
{
    put_cie(out, jitsym__host(), for_eh_frame, false);
    size_t fde = out->size;
    put_u32(out, 0); /* length */
    put_u32(out, for_eh_frame ? out->size : 0);
    put_address(out, range.start);
    put_address(out, range.end - range.start);
    put_buffer(out, rules);
    end_fde(out, fde);
    if (for_eh_frame)
        put_u32(out, 0); /* terminator */
    return fde;
}

void jitsym__cfi_put_lone_search_table(struct buffer *out, const struct buffer *eh_frame,
                                       size_t fde, uint64_t start)
{
    /* The code can be any distance away. LLVM takes no DW_EH_PE_absptr in the table. */
    const uint8_t address = sizeof(void *) == sizeof(uint64_t) ? DW_EH_PE_udata8 : DW_EH_PE_udata4;
    const uint8_t head[] = {EH_FRAME_HDR_VERSION, address, DW_EH_PE_udata4, address};
    put_bytes(out, head, sizeof head);
    put_address(out, (uintptr_t)eh_frame->data);
    put_u32(out, 1); /* the count */
    put_address(out, start);
    put_address(out, (uintptr_t)(eh_frame->data + fde));
}

/* Readers pass over an entry of no bytes. At address 0 it stands in no later one's way. */
void jitsym__cfi_blank_debug_fde(unsigned char *fde)
{
    uintptr_t *start_and_size = (void *)(fde + 2 * sizeof(uint32_t));
    if (!jitsym__host())
        return;
    STORE_IN_ORDER(start_and_size[1], 0);
    STORE_IN_ORDER(start_and_size[0], 0);
}

void jitsym__cfi_put_eh_cie(struct buffer *out)
{
    put_cie(out, jitsym__host(), true, true);
}

void jitsym__cfi_put_eh_fde(struct buffer *out, uint64_t origin, uint64_t cie_address,
                            const struct frame_range *range)
{
    size_t fde = out->size;
    unsigned char *at = buffer_room(out, LONGEST_FDE_HEAD);
    if (!at)
        return;
    at = store_u32(at, 0); /* length */
    at = store_u32(at, origin + (at - out->data) - cie_address);
    at = store_u32(at, range->address - (origin + (at - out->data)));
    at = store_u32(at, range->size);
    *at++ = 0; /* no augmentation data */
    buffer_end_at(out, at);
    put_steps(out, range->frame, range->offset, range->size, false);
    end_fde(out, fde);
}

void jitsym__cfi_store_search_head(unsigned char *at, int32_t to_eh_frame, uint32_t count)
{
    *at++ = EH_FRAME_HDR_VERSION;
    *at++ = DW_EH_PE_pcrel | DW_EH_PE_sdata4;   /* of the pointer to .eh_frame */
    *at++ = DW_EH_PE_udata4;                    /* of the count */
    *at++ = DW_EH_PE_datarel | DW_EH_PE_sdata4; /* of the table */
    store_u32(store_u32(at, to_eh_frame - sizeof(uint32_t)), count);
}

static void put_search_table(struct buffer *out, uint64_t origin, size_t cie,
                             const struct frame_range *ranges, size_t count)
{
    size_t table = out->size;
    unsigned char *at = buffer_room(out, SEARCH_HEAD_SIZE + count * 2 * sizeof(uint32_t));
    if (!at || out->failed)
        return;
    jitsym__cfi_store_search_head(at, (int32_t)(cie - table), count);
    at += SEARCH_HEAD_SIZE;
    for (size_t i = 0, fde = cie + CIE_SIZE; i < count; i++) {
        at = store_u32(at, ranges[i].address - (origin + table));
        at = store_u32(at, fde - table);
        uint32_t length;
        memcpy(&length, out->data + fde, sizeof length);
        fde += sizeof length + length;
    }
    buffer_end_at(out, at);
}

size_t jitsym__cfi_put_eh_frame(struct buffer *out, uint64_t address,
                                const struct frame_range *ranges, size_t count)
{
    if (!jitsym__host())
        return 0;
    size_t cie = out->size;
    uint64_t origin = address - cie;
    jitsym__cfi_put_eh_cie(out);
    for (size_t i = 0; i < count; i++)
        jitsym__cfi_put_eh_fde(out, origin, address, &ranges[i]);
    put_u32(out, 0); /* terminator */

    size_t table = out->size;
    put_search_table(out, origin, cie, ranges, count);
    return out->size - table;
}
