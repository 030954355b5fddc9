#include "tool/inject/frame_reader.h"

#include "elf/encoding.h"
#include "tool/tool.h"
#include "util/bounds.h"

struct program {
    step_vector *steps;
    uint64_t code_alignment, data_alignment;
    uint32_t offset;
    uint16_t cfa_register;
    int32_t cfa_offset;
};

static uint64_t take_uleb(struct cursor *cursor)
{
    return take_leb128(cursor, false);
}

static void add_step(struct program *program, uint16_t rule, uint64_t reg, uint64_t offset)
{
    struct jitsym_frame_step step = {program->offset, rule, reg, (int32_t)offset};
    append(program->steps, step);
    if (rule == JITSYM_FRAME_CFA) {
        program->cfa_register = step.reg;
        program->cfa_offset = step.offset;
    }
}

static bool run_instruction(struct program *program, struct cursor *code)
{
    uint8_t opcode = take_u8(code);
    uint64_t operand = opcode & DW_CFA_OPERAND_MASK;
    if (opcode >= DW_CFA_advance_loc)
        opcode -= operand;
    else if (opcode >= DW_CFA_offset_extended)
        operand = take_uleb(code);

    switch (opcode) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        operand = opcode == DW_CFA_advance_loc1   ? take_u8(code)
                  : opcode == DW_CFA_advance_loc2 ? take_u16(code)
                                                  : take_u32(code);
        __attribute__((fallthrough));
    case DW_CFA_advance_loc:
        return !__builtin_add_overflow(program->offset, operand * program->code_alignment,
                                       &program->offset);
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        add_step(program, JITSYM_FRAME_SAVED, operand,
                 take_leb128(code, opcode == DW_CFA_offset_extended_sf) * program->data_alignment);
        return true;
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
    case DW_CFA_same_value:
        add_step(program, JITSYM_FRAME_RESTORED, operand, 0);
        return true;
    case DW_CFA_def_cfa:
        add_step(program, JITSYM_FRAME_CFA, operand, take_uleb(code));
        return true;
    case DW_CFA_def_cfa_register:
        add_step(program, JITSYM_FRAME_CFA, operand, program->cfa_offset);
        return true;
    case DW_CFA_def_cfa_offset:
        add_step(program, JITSYM_FRAME_CFA, program->cfa_register, operand);
        return true;
    default:
        return false;
    }
}

static bool run_program(struct program *program, struct cursor code)
{
    while (bytes_left(&code)) {
        if (!run_instruction(program, &code) || program->steps->count > LIMIT_FRAME_STEPS)
            return false;
    }
    return !code.overrun;
}

/* Runtimes write one CIE and one FDE, with 32-bit relative addresses, as perf requires. */
static bool read_eh_frame(struct cursor eh_frame, step_vector *steps)
{
    struct cursor cie = take_part(&eh_frame, take_u32(&eh_frame));
    struct cursor fde = take_part(&eh_frame, take_u32(&eh_frame));
    struct program program = {.steps = steps};

    bool is_cie = take_u32(&cie) == 0;
    take_u8(&cie); /* version */
    bool is_augmented = *take_string(&cie) == 'z';
    program.code_alignment = take_uleb(&cie);
    program.data_alignment = take_leb128(&cie, true);
    take_uleb(&cie); /* return column */
    take_bytes(&cie, take_uleb(&cie));

    take_bytes(&fde, 3 * sizeof(uint32_t)); /* its CIE, address and size */
    take_bytes(&fde, take_uleb(&fde));
    return is_cie && is_augmented && run_program(&program, cie) && run_program(&program, fde);
}

static bool read_tail_steps(const struct dump_load *load, step_vector *steps)
{
    struct cursor rest = load->calls;
    for (uint32_t i = 0; i < load->tail.call_count && !rest.overrun; i++) {
        take_bytes(&rest, sizeof(struct jitdump_call));
        for (int string = 0; string < 3; string++)
            take_string(&rest); /* its name, mangled name and call file */
    }
    if (load->tail.step_count > LIMIT_FRAME_STEPS)
        return false;
    for (uint32_t i = 0; i < load->tail.step_count && !rest.overrun; i++) {
        struct jitsym_frame_step step;
        step.host_offset = take_u32(&rest);
        step.rule = take_u16(&rest);
        step.reg = take_u16(&rest);
        step.offset = (int32_t)take_u32(&rest);
        append(steps, step);
    }
    return !rest.overrun;
}

bool read_frame_steps(const struct dump_load *load, step_vector *steps)
{
    return load->tail.flags & TAIL_HAS_FRAME ? read_tail_steps(load, steps)
                                             : read_eh_frame(load->eh_frame, steps);
}
