/*
 * The AArch64 back end. x19 holds the CPU, x20 the guest's memory, x21 the trampoline's frame, and
 * w12 to w15 the cache slots. w9 is RESULT; x10 and x16 are scratch.
 */
#include "host.h"
#include "memory.h"

#ifdef __aarch64__

#include <string.h>
#include <ucontext.h>

/* Instructions and DWARF number the registers alike. */
enum {
    X_RESULT = 9,
    X_OTHER = 10,
    FIRST_SLOT = 12,
    X_SCRATCH = 16,
    X_CPU = 19,
    X_MEMORY,
    X_FRAME,
    FP = 29,
    LR,
    SP,
    ZERO = SP /* in most instructions */
};

const struct host_registers host_registers = {X_CPU, {FIRST_SLOT, 13, 14, 15}};

static void emit(struct emitter *out, uint32_t word)
{
    out->at = mempcpy(out->at, &word, sizeof word);
}

static void emit_three(struct emitter *out, uint32_t opcode, unsigned to, unsigned left,
                       unsigned right)
{
    emit(out, opcode | right << 16 | left << 5 | to);
}

static void emit_constant(struct emitter *out, unsigned to, uint64_t value)
{
    emit(out, 0xd2800000 | (value & 0xffff) << 5 | to); /* movz */
    for (unsigned part = 1; value >>= 16; part++)
        emit(out, 0xf2800000 | part << 21 | (value & 0xffff) << 5 | to); /* movk */
}

/* These two move a register from and to a field of the CPU, of 4 or 8 bytes. */
static void emit_field_load(struct emitter *out, unsigned to, size_t offset, size_t size)
{
    emit(out, (size == 8 ? 0xf9400000 : 0xb9400000) | offset / size << 10 | X_CPU << 5 | to);
}

static void emit_field_store(struct emitter *out, unsigned from, size_t offset, size_t size)
{
    emit(out, (size == 8 ? 0xf9000000 : 0xb9000000) | offset / size << 10 | X_CPU << 5 | from);
}

struct trampoline emit_trampoline(uint8_t *code, const struct chain *chain)
{
    struct emitter out = {.at = code};
    emit(&out, 0xa9bd7bfd); /* stp x29, x30, [sp, #-48]! */
    emit(&out, 0xa90153f3); /* stp x19, x20, [sp, #16] */
    emit(&out, 0xf90013f5); /* str x21, [sp, #32] */
    emit(&out, 0x910003f5); /* mov x21, sp */
    emit(&out, 0x910003fd); /* mov x29, sp */
    emit(&out, 0xaa0003f3); /* mov x19, x0 */
    emit(&out, 0xaa0203f4); /* mov x20, x2 */
    if (chain->table) {
        emit_field_load(&out, X_SCRATCH, offsetof(struct cpu, chain.bottom), 8);
        emit(&out, 0xf900021d); /* str x29, [x16] */
        emit_constant(&out, X_SCRATCH, (uintptr_t)chain->stack);
        emit(&out, 0x9100021f); /* mov sp, x16 */
        emit_field_load(&out, FP, offsetof(struct cpu, chain.head), 8);
    }
    emit(&out, 0xd61f0020); /* br x1 */
    uint32_t leave = out.at - code;
    emit(&out, 0x910002bf); /* mov sp, x21 */
    emit(&out, 0xf94013f5); /* ldr x21, [sp, #32] */
    emit(&out, 0xa94153f3); /* ldp x19, x20, [sp, #16] */
    emit(&out, 0xa8c37bfd); /* ldp x29, x30, [sp], #48 */
    emit(&out, 0xd65f03c0); /* ret */
    return (struct trampoline){code,
                               code + leave,
                               out.at,
                               .steps_to_enter = 7,
                               .step_count = 14,
                               .steps = {{4, JITSYM_FRAME_CFA, SP, 48},
                                         {4, JITSYM_FRAME_SAVED, FP, -48},
                                         {4, JITSYM_FRAME_SAVED, LR, -40},
                                         {8, JITSYM_FRAME_SAVED, X_CPU, -32},
                                         {8, JITSYM_FRAME_SAVED, X_MEMORY, -24},
                                         {12, JITSYM_FRAME_SAVED, X_FRAME, -16},
                                         {16, JITSYM_FRAME_CFA, X_FRAME, 48},
                                         {leave + 4, JITSYM_FRAME_CFA, SP, 48},
                                         {leave + 16, JITSYM_FRAME_CFA, SP, 0},
                                         {leave + 16, JITSYM_FRAME_RESTORED, X_FRAME, 0},
                                         {leave + 16, JITSYM_FRAME_RESTORED, X_CPU, 0},
                                         {leave + 16, JITSYM_FRAME_RESTORED, X_MEMORY, 0},
                                         {leave + 16, JITSYM_FRAME_RESTORED, FP, 0},
                                         {leave + 16, JITSYM_FRAME_RESTORED, LR, 0}}};
}

static void emit_copy(struct emitter *out, unsigned to, unsigned from)
{
    if (to != from)
        emit_three(out, 0x2a000000, to, ZERO, from); /* orr */
}

static void emit_fetch(struct emitter *out, unsigned to, struct operand from)
{
    if (from.kind == CONSTANT)
        emit_constant(out, to, from.value);
    else if (from.kind == FIELD)
        emit_field_load(out, to, from.value, 4);
    else
        emit_copy(out, to, from.kind == SLOT ? FIRST_SLOT + from.value : X_RESULT);
}

void emit_move(struct emitter *out, struct operand to, struct operand from)
{
    emit_fetch(out, X_RESULT, from);
    if (to.kind == FIELD)
        emit_field_store(out, X_RESULT, to.value, 4);
    else
        emit_copy(out, FIRST_SLOT + to.value, X_RESULT);
}

void emit_compute(struct emitter *out, enum operation operation, struct operand left,
                  struct operand right)
{
    static const uint32_t opcodes[] = {
        [ADD] = 0x0b000000,          [SUBTRACT] = 0x4b000000,   [MULTIPLY] = 0x1b007c00,
        [AND] = 0x0a000000,          [OR] = 0x2a000000,         [XOR] = 0x4a000000,
        [NOR] = 0x2a000000,          [SHIFT_LEFT] = 0x1ac02000, [SHIFT_RIGHT] = 0x1ac02400,
        [SHIFT_SIGNED] = 0x1ac02800, [ROTATE] = 0x1ac02c00};
    /* cset takes the opposite condition. */
    static const uint32_t opposites[] = {[LESS] = 10, [BELOW] = 2, [EQUAL] = 1, [UNEQUAL] = 0};
    emit_fetch(out, X_OTHER, right);
    emit_fetch(out, X_RESULT, left);
    if (operation >= LESS) {
        emit_three(out, 0x6b000000, ZERO, X_RESULT, X_OTHER);                           /* cmp */
        emit_three(out, 0x1a800400 | opposites[operation] << 12, X_RESULT, ZERO, ZERO); /* cset */
    } else {
        emit_three(out, opcodes[operation], X_RESULT, X_RESULT, X_OTHER);
    }
    if (operation == NOR)
        emit_three(out, 0x2a200000, X_RESULT, ZERO, X_RESULT); /* mvn */
}

static void emit_physical_address(struct emitter *out)
{
    if (!out->has_mmu)
        return;
    emit_three(out, 0x53007c00, X_OTHER, X_RESULT, PAGE_BITS); /* lsr */
    emit_field_load(out, X_SCRATCH, offsetof(struct cpu, page_offsets), 8);
    emit_three(out, 0xb8607800, X_OTHER, X_SCRATCH, X_OTHER); /* ldr w10, [x16, x10, lsl #2] */
    emit_three(out, 0x0b000000, X_RESULT, X_RESULT, X_OTHER); /* add */
}

/* Its operands are a register and [x20, x9]. */
static void emit_access(struct emitter *out, int size, bool is_load, unsigned reg)
{
    emit_three(out, 0x38206800 | (uint32_t)size / 2 << 30 | is_load << 22, reg, X_MEMORY, X_RESULT);
}

void emit_load(struct emitter *out, int size, bool is_signed)
{
    emit_physical_address(out);
    emit_access(out, size, true, X_RESULT);
    emit_three(out, 0x5ac00800, X_RESULT, X_RESULT, 0); /* rev */
    if (size < 4)                                       /* asr or lsr */
        emit_three(out, is_signed ? 0x13007c00 : 0x53007c00, X_RESULT, X_RESULT, 32 - 8 * size);
}

void emit_store(struct emitter *out, int size, struct operand value)
{
    emit_physical_address(out);
    emit_fetch(out, X_OTHER, value);
    if (size > 1)
        emit_three(out, size == 4 ? 0x5ac00800 : 0x5ac00400, X_OTHER, X_OTHER, 0); /* rev, rev16 */
    emit_access(out, size, false, X_OTHER);
}

static void emit_call_of(struct emitter *out, uint64_t address, uint32_t word)
{
    emit(out, 0xaa1303e0); /* mov x0, x19 */
    emit_constant(out, 1, word);
    emit_constant(out, X_SCRATCH, address);
    emit(out, 0xd63f0200); /* blr x16 */
}

void emit_call(struct emitter *out, helper_function *helper, uint32_t word)
{
    emit_call_of(out, (uintptr_t)helper, word);
}

void emit_chain_update(struct emitter *out, chain_function *update, uint32_t number,
                       const void *token)
{
    emit_constant(out, 2, (uintptr_t)token);
    emit_call_of(out, (uintptr_t)update, number);
    emit_field_load(out, FP, offsetof(struct cpu, chain.head), 8);
}

uint8_t *emit_skip_if_zero(struct emitter *out, struct operand condition)
{
    emit_fetch(out, X_RESULT, condition);
    uint8_t *skip = out->at;
    out->at += sizeof(uint32_t);
    return skip;
}

void emit_landing(struct emitter *out, uint8_t *skip)
{
    emit(&(struct emitter){.at = skip},
         0x34000000 | (out->at - skip) / 4 << 5 | X_RESULT); /* cbz */
}

void emit_leave(struct emitter *out)
{
    out->at += host_encode_link(out->at, out->at, out->leave);
}

void emit_linkable_leave(struct emitter *out)
{
    out->at += host_encode_link(out->at, out->at, NULL);
    emit(out, 0x10ffffe0 | X_RESULT); /* adr, of the instruction before */
    emit_field_store(out, X_RESULT, offsetof(struct cpu, unlinked_jump), 8);
    emit_leave(out);
}

size_t host_encode_link(uint8_t bytes[LONGEST_JUMP], const uint8_t *jump, const uint8_t *target)
{
    uint32_t instructions = target ? (target - jump) / 4 : 1;
    emit(&(struct emitter){.at = bytes}, 0x14000000 | (instructions & 0x3ffffff)); /* b */
    return sizeof(uint32_t);
}

const void *host_interrupted_pc(const void *context)
{
    return (const void *)((const ucontext_t *)context)->uc_mcontext.pc;
}

#endif
