/* DWARF's number formats, and the constants that we write, named as in its specification. */
#ifndef JITSYM_ELF_ENCODING_H
#define JITSYM_ELF_ENCODING_H

#include "util/buffer.h"

enum {
    DWARF_VERSION = 4,
    LEB128_MAX_SIZE = 10,
    DW_CFA_OPERAND_MASK = 0x3f
};

/* The library builds without libdw. Code that has included its dwarf.h has these from there. */
#ifndef _DWARF_H
enum {
    DW_TAG_formal_parameter = 0x05,
    DW_TAG_label = 0x0a,
    DW_TAG_lexical_block = 0x0b,
    DW_TAG_pointer_type = 0x0f,
    DW_TAG_compile_unit = 0x11,
    DW_TAG_structure_type = 0x13,
    DW_TAG_inlined_subroutine = 0x1d,
    DW_TAG_base_type = 0x24,
    DW_TAG_subprogram = 0x2e,
    DW_TAG_variable = 0x34,
    DW_TAG_dwarf_procedure = 0x36,

    DW_AT_location = 0x02,
    DW_AT_name = 0x03,
    DW_AT_byte_size = 0x0b,
    DW_AT_stmt_list = 0x10,
    DW_AT_low_pc = 0x11,
    DW_AT_high_pc = 0x12,
    DW_AT_language = 0x13,
    DW_AT_const_value = 0x1c,
    DW_AT_inline = 0x20,
    DW_AT_abstract_origin = 0x31,
    DW_AT_calling_convention = 0x36,
    DW_AT_decl_file = 0x3a,
    DW_AT_decl_line = 0x3b,
    DW_AT_declaration = 0x3c,
    DW_AT_external = 0x3f,
    DW_AT_encoding = 0x3e,
    DW_AT_type = 0x49,
    DW_AT_ranges = 0x55,
    DW_AT_call_file = 0x58,
    DW_AT_call_line = 0x59,
    DW_AT_linkage_name = 0x6e,

    DW_FORM_addr = 0x01,
    DW_FORM_block4 = 0x04,
    DW_FORM_data4 = 0x06,
    DW_FORM_string = 0x08,
    DW_FORM_data1 = 0x0b,
    DW_FORM_strp = 0x0e,
    DW_FORM_udata = 0x0f,
    DW_FORM_ref4 = 0x13,
    DW_FORM_sec_offset = 0x17,
    DW_FORM_exprloc = 0x18,
    DW_FORM_flag_present = 0x19,

    DW_LANG_C_plus_plus = 0x04,
    DW_LANG_C99 = 0x0c,
    DW_INL_inlined = 1,
    DW_CC_nocall = 3,
    DW_ATE_boolean = 2,
    DW_ATE_float = 4,
    DW_ATE_signed = 5,
    DW_ATE_signed_char = 6,
    DW_ATE_unsigned = 7,
};

enum {
    DW_OP_addr = 0x03,
    DW_OP_deref = 0x06,
    DW_OP_constu = 0x10,
    DW_OP_dup = 0x12,
    DW_OP_drop = 0x13,
    DW_OP_over = 0x14,
    DW_OP_swap = 0x16,
    DW_OP_and = 0x1a,
    DW_OP_minus = 0x1c,
    DW_OP_mul = 0x1e,
    DW_OP_plus = 0x22,
    DW_OP_plus_uconst = 0x23,
    DW_OP_bra = 0x28,
    DW_OP_eq = 0x29,
    DW_OP_gt = 0x2b,
    DW_OP_lt = 0x2d,
    DW_OP_ne = 0x2e,
    DW_OP_skip = 0x2f,
    DW_OP_regx = 0x90,
    DW_OP_bregx = 0x92,
    DW_OP_deref_size = 0x94,
};

enum {
    DW_LNS_advance_pc = 2,
    DW_LNS_advance_line = 3,
    DW_LNS_set_file = 4,
    DW_LNS_negate_stmt = 6,
    DW_LNS_set_basic_block = 7,
    DW_LNS_set_prologue_end = 10,
    DW_LNE_end_sequence = 1,
    DW_LNE_set_address = 2,
};

enum {
    DW_CFA_nop = 0x00,
    DW_CFA_advance_loc1 = 0x02,
    DW_CFA_advance_loc2 = 0x03,
    DW_CFA_advance_loc4 = 0x04,
    DW_CFA_offset_extended = 0x05,
    DW_CFA_restore_extended = 0x06,
    DW_CFA_undefined = 0x07,
    DW_CFA_same_value = 0x08,
    DW_CFA_remember_state = 0x0a,
    DW_CFA_restore_state = 0x0b,
    DW_CFA_def_cfa = 0x0c,
    DW_CFA_def_cfa_register = 0x0d,
    DW_CFA_def_cfa_offset = 0x0e,
    DW_CFA_def_cfa_expression = 0x0f,
    DW_CFA_offset_extended_sf = 0x11,
    DW_CFA_def_cfa_sf = 0x12,
    DW_CFA_def_cfa_offset_sf = 0x13,
    DW_CFA_val_expression = 0x16,
    DW_CFA_GNU_args_size = 0x2e,
    /* These three hold an operand in their low six bits. */
    DW_CFA_advance_loc = 0x40,
    DW_CFA_offset = 0x80,
    DW_CFA_restore = 0xc0,

    DW_EH_PE_absptr = 0x00,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_udata8 = 0x04,
    DW_EH_PE_sdata4 = 0x0b,
    DW_EH_PE_sdata8 = 0x0c,
    DW_EH_PE_pcrel = 0x10,
    DW_EH_PE_datarel = 0x30,
};
#endif

static inline unsigned char *store_uleb(unsigned char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (value & 0x7f) | 0x80;
    *at++ = value;
    return at;
}

static inline unsigned char *store_sleb(unsigned char *at, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        *at++ = (value & 0x7f) | 0x80;
    *at++ = value & 0x7f;
    return at;
}

static inline unsigned char *store_address(unsigned char *at, uint64_t address)
{
    uintptr_t word = address;
    return store_bytes(at, &word, sizeof word);
}

static inline void put_uleb(struct buffer *out, uint64_t value)
{
    unsigned char *at = buffer_room(out, LEB128_MAX_SIZE);
    if (at)
        buffer_end_at(out, store_uleb(at, value));
}

static inline void put_sleb(struct buffer *out, int64_t value)
{
    unsigned char *at = buffer_room(out, LEB128_MAX_SIZE);
    if (at)
        buffer_end_at(out, store_sleb(at, value));
}

static inline void put_address(struct buffer *out, uint64_t address)
{
    unsigned char *at = buffer_room(out, sizeof address);
    if (at)
        buffer_end_at(out, store_address(at, address));
}

/* Fills in the 32-bit length that stands before `begin`. */
static inline void end_length(struct buffer *out, size_t begin)
{
    patch_u32(out, begin - sizeof(uint32_t), out->size - begin);
}

#endif
