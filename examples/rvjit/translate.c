#include "translate.h"

#include "arithmetic.h"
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

static size_t register_offset(unsigned number)
{
    return offsetof(struct machine, x) + number * sizeof(uint64_t);
}

static void load_rs1(struct translator *t)
{
    emit_load(&t->out, RAX, register_offset(rs1(t->word)));
}

static void load_rs2(struct translator *t)
{
    emit_load(&t->out, RCX, register_offset(rs2(t->word)));
}

static enum outcome store_rd(struct translator *t, enum host_register reg)
{
    if (rd(t->word))
        emit_store(&t->out, register_offset(rd(t->word)), reg);
    return FALLS_THROUGH;
}

static enum outcome set_rd(struct translator *t, uint64_t value)
{
    emit_constant(&t->out, RCX, (int64_t)value);
    return store_rd(t, RCX);
}

/* With the next guest PC in rax. */
static enum outcome leave(struct translator *t, enum stop stop)
{
    emit_store(&t->out, offsetof(struct machine, pc), RAX);
    if (t->enters_function)
        emit_store(&t->out, offsetof(struct machine, called_pc), RAX);
    EMIT(&t->out, 0xb8); /* mov eax, stop */
    emit_u32(&t->out, stop);
    emit_jump(&t->out, t->epilogue);
    return ENDS_BLOCK;
}

static enum outcome stop_here(struct translator *t, enum stop stop)
{
    emit_constant(&t->out, RAX, (int64_t)t->pc);
    return leave(t, stop);
}

/* Starts with a jump to the next instruction, which the dispatcher points at the target's block. */
static enum outcome jump_to(struct translator *t, uint64_t target)
{
    EMIT(&t->out, 0xe9, 0, 0, 0, 0);
    EMIT(&t->out, REX_W, 0x8d, 0x05, 0xf9, 0xff, 0xff, 0xff); /* lea rax, [this instruction] */
    emit_store(&t->out, offsetof(struct machine, link), RAX);
    emit_constant(&t->out, RAX, (int64_t)target);
    return leave(t, STOP_JUMP);
}

static enum outcome translate_jalr(struct translator *t)
{
    if (funct3(t->word))
        return UNKNOWN;
    load_rs1(t);
    set_rd(t, t->next_pc);
    EMIT(&t->out, REX_W, 0x05); /* add rax, immediate */
    emit_u32(&t->out, i_immediate(t->word));
    EMIT(&t->out, REX_W, 0x83, 0xe0, 0xfe); /* and rax, ~1 */

    /* By the ABI, a far tail call is an auipc and a jump through t1. */
    bool is_far_tail_call = rs1(t->word) == REG_T1 && bits(t->word_before, 6, 0) == AUIPC;
    t->enters_function =
        rd(t->word) || is_far_tail_call || (t->has_dropped_frame && !is_return(t->word));
    bool changes_chain = chain_emit_preparation(&t->out, t->machine, t->word, t->pc, t->next_pc);
    EMIT(&t->out, 0x89, 0xc1, 0x81, 0xe1); /* mov ecx, eax; and ecx, twice the slot */
    emit_u32(&t->out, (JUMP_SLOTS - 1) * 2);
    EMIT(&t->out, REX_W, 0x3b, 0x84, 0xcb); /* cmp rax, [rbx + 8 * rcx + pc] */
    emit_u32(&t->out, offsetof(struct machine, jumps[0].pc));
    uint8_t *missed = emit_skip(&t->out, 0x75);
    if (changes_chain)
        chain_emit_switch(&t->out);
    EMIT(&t->out, 0xff, 0xa4, 0xcb); /* jmp [rbx + 8 * rcx + code] */
    emit_u32(&t->out, offsetof(struct machine, jumps[0].code));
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
    /* The opposites of beq, bne, two gaps, blt, bge, bltu and bgeu. */
    static const uint8_t unless[] = {0x75, 0x74, 0, 0, 0x7d, 0x7c, 0x73, 0x72};
    if (!unless[funct3(t->word)])
        return UNKNOWN;
    load_rs1(t);
    load_rs2(t);
    EMIT(&t->out, REX_W, 0x39, 0xc8); /* cmp rax, rcx */
    uint8_t *not_taken = emit_skip(&t->out, unless[funct3(t->word)]);
    jump_to(t, t->pc + b_immediate(t->word));
    land(&t->out, not_taken);
    return jump_to(t, t->next_pc);
}

/* Emits an access to [r15 + rax]. Working in eax cuts the address to 32 bits. */
static enum outcome access_memory(struct translator *t, int32_t offset, const char *opcode)
{
    if (!opcode)
        return UNKNOWN;
    EMIT(&t->out, 0x8b); /* mov eax, [rs1] */
    emit_field(&t->out, RAX, register_offset(rs1(t->word)));
    if (offset) {
        EMIT(&t->out, 0x05); /* add eax, offset */
        emit_u32(&t->out, offset);
    }
    emit_bytes(&t->out, opcode, strlen(opcode));
    EMIT(&t->out, RCX << 3 | 0x04, 0x07);
    return FALLS_THROUGH;
}

static enum outcome translate_load(struct translator *t)
{
    /* lb, lh, lw, ld, lbu, lhu and lwu. */
    static const char *const opcodes[8] = {"\x49\x0f\xbe", "\x49\x0f\xbf", "\x49\x63", "\x49\x8b",
                                           "\x41\x0f\xb6", "\x41\x0f\xb7", "\x41\x8b"};
    return access_memory(t, i_immediate(t->word), opcodes[funct3(t->word)]) ? store_rd(t, RCX)
                                                                            : UNKNOWN;
}

static enum outcome translate_store(struct translator *t)
{
    /* sb, sh, sw and sd. */
    static const char *const opcodes[8] = {"\x41\x88", "\x66\x41\x89", "\x41\x89", "\x49\x89"};
    load_rs2(t);
    return access_memory(t, s_immediate(t->word), opcodes[funct3(t->word)]);
}

static enum outcome translate_float_load(struct translator *t)
{
    static const char *const opcodes[8] = {[WIDTH_32] = "\x41\x8b", [WIDTH_64] = "\x49\x8b"};
    size_t offset = offsetof(struct machine, f) + rd(t->word) * sizeof(uint64_t);
    enum outcome outcome = access_memory(t, i_immediate(t->word), opcodes[funct3(t->word)]);
    if (funct3(t->word) == WIDTH_32) {
        emit_constant(&t->out, RAX, -(INT64_C(1) << 32)); /* a single has ones above it */
        EMIT(&t->out, REX_W, 0x09, 0xc1);                 /* or rcx, rax */
    }
    emit_store(&t->out, offset, RCX);
    return outcome;
}

static enum outcome translate_float_store(struct translator *t)
{
    static const char *const opcodes[8] = {[WIDTH_32] = "\x41\x89", [WIDTH_64] = "\x49\x89"};
    emit_load(&t->out, RCX, offsetof(struct machine, f) + rs2(t->word) * sizeof(uint64_t));
    return access_memory(t, s_immediate(t->word), opcodes[funct3(t->word)]);
}

/* The prologue has left the stack aligned for a call. */
static enum outcome call_helper(struct translator *t, helper_function *helper)
{
    EMIT(&t->out, REX_W, 0x89, 0xdf, 0xbe); /* mov rdi, rbx; mov esi, word */
    emit_u32(&t->out, t->word);
    emit_constant(&t->out, RAX, (intptr_t)helper);
    EMIT(&t->out, 0xff, 0xd0, 0x84, 0xc0); /* call rax; test al, al */
    uint8_t *known = emit_skip(&t->out, 0x75);
    stop_here(t, STOP_UNKNOWN_INSTRUCTION);
    land(&t->out, known);
    return FALLS_THROUGH;
}

static enum outcome finish_operation(struct translator *t, bool known, bool wide)
{
    if (!known)
        return UNKNOWN;
    if (!wide)
        EMIT(&t->out, REX_W, 0x98); /* cdqe */
    return store_rd(t, RAX);
}

static enum outcome translate_operation(struct translator *t, bool wide)
{
    unsigned funct7 = bits(t->word, 31, 25);
    load_rs1(t);
    load_rs2(t);
    if (funct7 == 1)
        return finish_operation(t, emit_multiply_or_divide(&t->out, funct3(t->word), wide), wide);
    return finish_operation(
        t, !(funct7 & ~0x20) && emit_base_operation(&t->out, funct3(t->word), funct7, wide), wide);
}

static enum outcome translate_immediate(struct translator *t, bool wide)
{
    bool is_shift = funct3(t->word) % 4 == 1;
    unsigned shift_kind = is_shift ? bits(t->word, 31, 25) & (wide ? ~1U : ~0U) : 0;
    load_rs1(t);
    emit_constant(&t->out, RCX, i_immediate(t->word));
    return finish_operation(
        t, !(shift_kind & ~0x20) && emit_base_operation(&t->out, funct3(t->word), shift_kind, wide),
        wide);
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
        return translate_store(t);
    case OP:
    case OP_32:
        return translate_operation(t, opcode == OP);
    case OP_IMM:
    case OP_IMM_32:
        return translate_immediate(t, opcode == OP_IMM);
    case LOAD_FP:
        return translate_float_load(t);
    case STORE_FP:
        return translate_float_store(t);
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
        EMIT(&t->out, 0x90); /* one thread needs no fence, and new code takes a system call */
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
    out.at = code;
    EMIT(&out, 0x55, REX_W, 0x89, 0xe5); /* push rbp; mov rbp, rsp */
    EMIT(&out, 0x53, 0x41, 0x57);        /* push rbx; push r15 */
    EMIT(&out, REX_W, 0x89, 0xfb);       /* mov rbx, rdi */
    EMIT(&out, 0x49, 0x89, 0xd7);        /* mov r15, rdx */
    chain_emit_entry(&out, machine);
    EMIT(&out, 0xff, 0xe6); /* jmp rsi */

    uint8_t *way_out = out.at;
    emit_constant(&out, RAX, 0); /* both no link and STOP_JUMP */
    emit_store(&out, offsetof(struct machine, link), RAX);

    uint8_t *epilogue = out.at;
    chain_emit_exit(&out, machine);
    EMIT(&out, 0x41, 0x5f, 0x5b, 0x5d, 0xc3); /* pop r15; pop rbx; pop rbp; ret */
    return (struct prologue){code, epilogue, out.at, way_out};
}

void translate(const struct machine *machine, const uint8_t *epilogue, uint8_t *code,
               const uint8_t *limit, struct translation *block)
{
    struct translator t = {.machine = machine, .epilogue = epilogue, .pc = machine->pc};
    t.out.at = code;
    *block = (struct translation){.code = code, .is_called = machine->pc == machine->called_pc};

    for (enum outcome outcome = FALLS_THROUGH; outcome != ENDS_BLOCK; t.pc = t.next_pc) {
        if (block->count == MOST_BLOCK_INSTRUCTIONS || limit - t.out.at < INSTRUCTION_ROOM ||
            !memory_has_instruction(machine, t.pc)) {
            jump_to(&t, t.pc);
            break;
        }
        uint8_t *start = t.out.at;
        block->pcs[block->count] = t.pc;
        block->offsets[block->count++] = start - code;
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
