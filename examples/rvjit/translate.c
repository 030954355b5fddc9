#include "translate.h"

#include "chain.h"
#include "compressed.h"
#include "helpers.h"
#include "memory.h"

enum outcome {
    UNKNOWN,
    FALLS_THROUGH,
    ENDS_BLOCK
};

struct translator {
    struct emitter out;
    const struct machine *machine;
    const uint8_t *epilogue;
    uint64_t pc, next_pc;
    uint32_t word; /* expanded, if it was compressed */

    /* For profiles. */
    uint32_t stack_registers; /* a bit for each that the block has computed from sp */
    uint32_t word_before;
    bool has_dropped_frame, enters_function;
};

static struct operand guest_register(unsigned number)
{
    return MACHINE_FIELD(x[number]);
}

static void set(struct translator *t, enum host_register reg, struct operand value)
{
    emit_move(&t->out, WIDE, in_register(reg), value);
}

static void store(struct translator *t, struct operand place, enum host_register reg)
{
    emit_move(&t->out, WIDE, place, in_register(reg));
}

static enum outcome store_rd(struct translator *t, enum host_register reg)
{
    if (rd(t->word))
        store(t, guest_register(rd(t->word)), reg);
    return FALLS_THROUGH;
}

static enum outcome set_rd(struct translator *t, uint64_t value)
{
    set(t, OPERAND, constant((int64_t)value));
    return store_rd(t, OPERAND);
}

/* With the next guest PC in RESULT. */
static enum outcome leave(struct translator *t, enum stop stop)
{
    store(t, MACHINE_FIELD(pc), RESULT);
    if (t->enters_function)
        store(t, MACHINE_FIELD(called_pc), RESULT);
    emit_move(&t->out, NARROW, in_register(RESULT), constant(stop));
    emit_jump(&t->out, t->epilogue);
    return ENDS_BLOCK;
}

static enum outcome stop_here(struct translator *t, enum stop stop)
{
    set(t, RESULT, constant((int64_t)t->pc));
    return leave(t, stop);
}

/* Starts with a jump to the next instruction, which the dispatcher points at the target's block. */
static enum outcome jump_to(struct translator *t, uint64_t target)
{
    emit_linkable_jump(&t->out);
    store(t, MACHINE_FIELD(link), RESULT);
    set(t, RESULT, constant((int64_t)target));
    return leave(t, STOP_JUMP);
}

/* Leaves OPERAND as far beyond the machine as the slot for RESULT is beyond the first. */
static void find_jump_slot(struct translator *t)
{
    _Static_assert(sizeof(struct jump_slot) == 2 << 3, "PCs are even, and shifted by 3");
    set(t, OPERAND, in_register(RESULT));
    emit_update(&t->out, NARROW, DO_AND, OPERAND, constant((int64_t)(JUMP_SLOTS - 1) * 2));
    emit_update(&t->out, NARROW, DO_SLL, OPERAND, constant(3));
    emit_update(&t->out, WIDE, DO_ADD, OPERAND, in_register(MACHINE));
}

static enum outcome translate_jalr(struct translator *t)
{
    if (funct3(t->word))
        return UNKNOWN;
    set(t, RESULT, guest_register(rs1(t->word)));
    set_rd(t, t->next_pc);
    if (i_immediate(t->word))
        emit_update(&t->out, WIDE, DO_ADD, RESULT, constant(i_immediate(t->word)));
    emit_update(&t->out, WIDE, DO_AND, RESULT, constant(~1));

    /* By the ABI, a far tail call is an auipc and a jump through t1. */
    bool is_far_tail_call = rs1(t->word) == REG_T1 && bits(t->word_before, 6, 0) == AUIPC;
    t->enters_function =
        rd(t->word) || is_far_tail_call || (t->has_dropped_frame && !is_return(t->word));
    bool changes_chain = chain_emit_preparation(&t->out, t->machine, t->word, t->pc, t->next_pc);
    find_jump_slot(t);
    uint8_t *missed = emit_skip_if(&t->out, WIDE, RESULT, IF_UNEQUAL,
                                   in_memory(OPERAND, offsetof(struct machine, jumps[0].pc)));
    if (changes_chain)
        chain_emit_switch(&t->out);
    emit_indirect_jump(&t->out, in_memory(OPERAND, offsetof(struct machine, jumps[0].code)));
    land(&t->out, missed);
    if (changes_chain)
        chain_emit_switch(&t->out);
    return leave(t, STOP_JUMP);
}

static enum outcome translate_jal(struct translator *t)
{
    uint64_t target = t->pc + j_immediate(t->word);
    bool leaves_function = t->has_dropped_frame ||
                           (t->machine->pc == t->machine->called_pc && target < t->machine->pc);
    t->enters_function = rd(t->word) ? target != t->next_pc : leaves_function;
    set_rd(t, t->next_pc);
    if (chain_emit_preparation(&t->out, t->machine, t->word, t->pc, t->next_pc))
        chain_emit_switch(&t->out);
    return jump_to(t, target);
}

static enum outcome translate_branch(struct translator *t)
{
    /* The opposites of beq, bne, and after a gap blt, bge, bltu and bgeu. */
    static const enum condition unless[] = {IF_UNEQUAL, IF_EQUAL,     [4] = IF_AT_LEAST,
                                            IF_LESS,    IF_NOT_BELOW, IF_BELOW};
    if (funct3(t->word) / 2 == 1)
        return UNKNOWN;
    set(t, RESULT, guest_register(rs1(t->word)));
    uint8_t *not_taken =
        emit_skip_if(&t->out, WIDE, RESULT, unless[funct3(t->word)], guest_register(rs2(t->word)));
    jump_to(t, t->pc + b_immediate(t->word));
    land(&t->out, not_taken);
    return jump_to(t, t->next_pc);
}

/* Narrow arithmetic cuts the address to 32 bits. */
static void find_address(struct translator *t, int32_t offset)
{
    emit_move(&t->out, NARROW, in_register(RESULT), guest_register(rs1(t->word)));
    if (offset)
        emit_update(&t->out, NARROW, DO_ADD, RESULT, constant(offset));
}

/* funct3 counts through lb, lh, lw, ld, lbu, lhu and lwu. */
static enum outcome translate_load(struct translator *t)
{
    if (funct3(t->word) == 7)
        return UNKNOWN;
    find_address(t, i_immediate(t->word));
    emit_guest_load(&t->out, funct3(t->word) % 4, funct3(t->word) < 4);
    return store_rd(t, OPERAND);
}

static enum outcome translate_store(struct translator *t, struct operand value, unsigned narrowest)
{
    if (funct3(t->word) < narrowest || funct3(t->word) > WIDTH_64)
        return UNKNOWN;
    set(t, OPERAND, value);
    find_address(t, s_immediate(t->word));
    emit_guest_store(&t->out, funct3(t->word));
    return FALLS_THROUGH;
}

static enum outcome translate_float_load(struct translator *t)
{
    if (funct3(t->word) != WIDTH_32 && funct3(t->word) != WIDTH_64)
        return UNKNOWN;
    find_address(t, i_immediate(t->word));
    emit_guest_load(&t->out, funct3(t->word), false);
    if (funct3(t->word) == WIDTH_32) {
        set(t, RESULT, constant(-(INT64_C(1) << 32))); /* a single has ones above it */
        emit_update(&t->out, WIDE, DO_OR, OPERAND, in_register(RESULT));
    }
    store(t, MACHINE_FIELD(f[rd(t->word)]), OPERAND);
    return FALLS_THROUGH;
}

static enum outcome call_helper(struct translator *t, helper_function *helper)
{
    set(t, ARGUMENT_1, in_register(MACHINE));
    emit_move(&t->out, NARROW, in_register(ARGUMENT_2), constant(t->word));
    emit_call(&t->out, (uintptr_t)helper);
    emit_update(&t->out, NARROW, DO_AND, RESULT,
                constant(1)); /* a bool's other bits are anything */
    uint8_t *known = emit_skip_if(&t->out, NARROW, RESULT, IF_UNEQUAL, constant(0));
    stop_here(t, STOP_UNKNOWN_INSTRUCTION);
    land(&t->out, known);
    return FALLS_THROUGH;
}

/* Takes funct7, or 0 where an immediate has its place. */
static enum outcome translate_arithmetic(struct translator *t, unsigned funct7, enum width width,
                                         struct operand right)
{
    enum {
        MULTIPLIES = 0x01,
        ALTERNATE = 0x20
    };
    enum host_operation operation = funct3(t->word) + (funct7 == MULTIPLIES ? DO_MUL : DO_ADD);
    bool has_narrow_form = operation == DO_ADD || operation == DO_SLL || operation == DO_SRL ||
                           operation == DO_MUL || operation >= DO_DIV;
    if (funct7 == ALTERNATE && (operation == DO_ADD || operation == DO_SRL))
        operation = operation == DO_ADD ? DO_SUB : DO_SRA;
    else if (funct7 > MULTIPLIES || (width == NARROW && !has_narrow_form))
        return UNKNOWN;
    set(t, RESULT, guest_register(rs1(t->word)));
    set(t, OPERAND, right);
    emit_arithmetic(&t->out, width, operation);
    return store_rd(t, RESULT);
}

static enum outcome translate_immediate(struct translator *t, enum width width)
{
    bool is_shift = funct3(t->word) % 4 == 1;
    unsigned shift_kind = is_shift ? bits(t->word, 31, 26) << 1 : 0;
    if (is_shift && width == NARROW && bits(t->word, 25, 25))
        return UNKNOWN;
    return translate_arithmetic(t, shift_kind, width, constant(i_immediate(t->word)));
}

static enum outcome translate_instruction(struct translator *t)
{
    enum opcode opcode = bits(t->word, 6, 0);
    int32_t upper_immediate = (int32_t)(t->word & ~0xfffU);
    switch (opcode) {
    case LUI:
        return set_rd(t, upper_immediate);
    case AUIPC:
        return set_rd(t, t->pc + upper_immediate);
    case JAL:
        return translate_jal(t);
    case JALR:
        return translate_jalr(t);
    case BRANCH:
        return translate_branch(t);
    case LOAD:
        return translate_load(t);
    case STORE:
        return translate_store(t, guest_register(rs2(t->word)), 0);
    case OP:
    case OP_32:
        return translate_arithmetic(t, bits(t->word, 31, 25), opcode == OP ? WIDE : NARROW,
                                    guest_register(rs2(t->word)));
    case OP_IMM:
    case OP_IMM_32:
        return translate_immediate(t, opcode == OP_IMM ? WIDE : NARROW);
    case LOAD_FP:
        return translate_float_load(t);
    case STORE_FP:
        return translate_store(t, MACHINE_FIELD(f[rs2(t->word)]), WIDTH_32);
    case OP_FP:
        return call_helper(t, helper_float);
    case MADD:
    case MSUB:
    case NMSUB:
    case NMADD:
        return call_helper(t, helper_fused_multiply_add);
    case AMO:
        return call_helper(t, helper_atomic);
    case MISC_MEM:
        emit_nothing(&t->out); /* one thread needs no fence, and new code takes a system call */
        return funct3(t->word) <= 1 ? FALLS_THROUGH : UNKNOWN;
    case SYSTEM:
        return t->word == ECALL ? stop_here(t, STOP_ECALL) : call_helper(t, helper_csr);
    default:
        return UNKNOWN;
    }
}

/* Returns whether the instruction sets sp to a value that need not be on the same stack. */
static bool follow_stack_pointer(struct translator *t)
{
    unsigned opcode = bits(t->word, 6, 0);
    if (opcode == STORE || opcode == STORE_FP || opcode == LOAD_FP || opcode == BRANCH ||
        opcode == JAL || opcode == JALR)
        return false;
    uint32_t sources = opcode == OP_IMM || opcode == OP ? 1U << rs1(t->word) : 0;
    sources |= opcode == OP ? 1U << rs2(t->word) : 0;
    bool is_on_stack = sources & (t->stack_registers | 1U << REG_SP);
    t->stack_registers &= ~(1U << rd(t->word));
    t->stack_registers |= (uint32_t)(is_on_stack && rd(t->word)) << rd(t->word);
    if (rd(t->word) != REG_SP)
        return false;
    if (opcode == OP_IMM && is_on_stack)
        t->has_dropped_frame = i_immediate(t->word) > 0;
    return !is_on_stack;
}

static enum outcome translate_with_chain(struct translator *t)
{
    bool may_change_stack = follow_stack_pointer(t);
    if (may_change_stack)
        chain_emit_before_new_sp(&t->out, t->machine);
    enum outcome outcome = translate_instruction(t);
    if (may_change_stack && outcome == FALLS_THROUGH)
        chain_emit_after_new_sp(&t->out, t->machine);
    return outcome;
}

struct prologue emit_prologue(const struct machine *machine, uint8_t *code)
{
    struct emitter out;
    struct prologue prologue = {.start = out.at = code};
    emit_entry(&out, machine->chain.stack);
    chain_emit_entry(&out, machine);
    emit_indirect_jump(&out, in_register(ARGUMENT_2));

    prologue.leave = out.at;
    emit_move(&out, WIDE, in_register(RESULT), constant(0)); /* both no link and STOP_JUMP */
    emit_move(&out, WIDE, MACHINE_FIELD(link), in_register(RESULT));

    prologue.epilogue = out.at;
    chain_emit_exit(&out, machine);
    prologue.exit = out.at;
    emit_return(&out);
    prologue.end = out.at;
    return prologue;
}

void translate(const struct machine *machine, const uint8_t *epilogue, uint8_t *code,
               const uint8_t *limit, struct translation *block)
{
    struct translator t = {.machine = machine, .epilogue = epilogue, .pc = machine->pc};
    t.out.at = code;
    *block = (struct translation){.code = code, .is_called = machine->pc == machine->called_pc};
    emit_jump_target(&t.out);

    for (enum outcome outcome = FALLS_THROUGH; outcome != ENDS_BLOCK; t.pc = t.next_pc) {
        if (block->count == MOST_BLOCK_INSTRUCTIONS ||
            (block->count && limit - t.out.at < instruction_room(machine)) ||
            !memory_has_instruction(machine, t.pc)) {
            jump_to(&t, t.pc);
            break;
        }
        uint8_t *start = t.out.at;
        block->pcs[block->count] = t.pc;
        block->offsets[block->count] = block->count ? start - code : 0;
        block->count++;
        uint32_t word = memory_fetch(machine, t.pc);
        t.next_pc = t.pc + instruction_size(word);
        t.word_before = t.word;
        t.word = instruction_size(word) == 2 ? compressed_expand(word) : word;
        outcome = translate_with_chain(&t);
        if (outcome == UNKNOWN) {
            t.out.at = start;
            outcome = stop_here(&t, STOP_UNKNOWN_INSTRUCTION);
        }
    }
    block->size = t.out.at - code;
    block->end_pc = t.pc;
}
