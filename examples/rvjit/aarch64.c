/*
 * The AArch64 back end. x20 points to the guest's memory, x21 to the prologue's frame, and x16 is
 * scratch. Where the processor can, the return address is signed and indirect jumps are checked.
 */
#include "float_state.h"
#include "host.h"

#ifdef __aarch64__

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

/* Instructions and DWARF number the registers alike. */
enum {
    SCRATCH = 16,
    X_MACHINE = 19,
    X_MEMORY,
    X_FRAME,
    FP = 29,
    LR,
    SP,
    ZERO = SP, /* in most instructions */
    FRAME_SIZE = 48,
    LARGEST_IMMEDIATE = 0xfff
};

static const uint8_t numbers[] = {
    [RESULT] = 9,     [OPERAND] = 10,        [ARGUMENT_1] = 0,    [ARGUMENT_2] = 1,
    [ARGUMENT_3] = 2, [MACHINE] = X_MACHINE, [FRAME_POINTER] = FP};

/* In blocks the CFA counts from x21, as x29 holds the call chain and sp may be on another stack. */
const struct host host = {
    .entry = {{{8, JITSYM_FRAME_CFA, SP, FRAME_SIZE},
               {8, JITSYM_FRAME_SAVED, FP, -48},
               {8, JITSYM_FRAME_SAVED, LR, -40},
               {16, JITSYM_FRAME_SAVED, X_MACHINE, -32},
               {16, JITSYM_FRAME_SAVED, X_MEMORY, -24},
               {20, JITSYM_FRAME_SAVED, X_FRAME, -16},
               {24, JITSYM_FRAME_CFA, X_FRAME, FRAME_SIZE}},
              7},
    .exit = {{{8, JITSYM_FRAME_CFA, SP, FRAME_SIZE},
              {20, JITSYM_FRAME_CFA, SP, 0},
              {20, JITSYM_FRAME_RESTORED, X_FRAME, 0},
              {20, JITSYM_FRAME_RESTORED, X_MACHINE, 0},
              {20, JITSYM_FRAME_RESTORED, X_MEMORY, 0},
              {20, JITSYM_FRAME_RESTORED, FP, 0},
              {20, JITSYM_FRAME_RESTORED, LR, 0}},
             7},
    .machine_register = X_MACHINE,
    .largest_cache = 127 << 20,
};

static void emit(struct emitter *out, uint32_t word)
{
    out->at = mempcpy(out->at, &word, sizeof word);
}

/* The usual form: a destination, two sources, and the top bit for the width. */
static void emit_three(struct emitter *out, enum width width, uint32_t opcode, unsigned to,
                       unsigned left, unsigned right)
{
    emit(out, (uint32_t)width << 31 | opcode | right << 16 | left << 5 | to);
}

static void emit_copy(struct emitter *out, enum width width, unsigned to, unsigned from)
{
    emit_three(out, width, 0x2a000000, to, ZERO, from); /* orr */
}

/* movz or movn fills the register, and movk puts in each other part of 16 bits. */
static void emit_constant(struct emitter *out, enum width width, unsigned to, int64_t value)
{
    bool is_negative = width == WIDE ? value < 0 : (int32_t)value < 0;
    uint32_t fill = is_negative ? 0xffff : 0;
    uint32_t top = (uint32_t)width << 31;
    emit(out, top | (is_negative ? 0x12800000 : 0x52800000) | ((value & 0xffff) ^ fill) << 5 | to);
    for (unsigned part = 1; part < (width == WIDE ? 4 : 2); part++) {
        uint32_t bits = (uint64_t)value >> 16 * part & 0xffff;
        if (bits != fill)
            emit(out, top | 0x72800000 | part << 21 | bits << 5 | to);
    }
}

/* The offset is a multiple of the size. */
static void emit_transfer(struct emitter *out, enum width width, bool is_load, unsigned reg,
                          struct operand memory)
{
    uint32_t scaled = memory.value >> (2 + width);
    emit(out,
         0xb9000000 | width << 30 | is_load << 22 | scaled << 10 | numbers[memory.reg] << 5 | reg);
}

static void emit_fetch(struct emitter *out, enum width width, unsigned to, struct operand from)
{
    if (from.kind == CONSTANT)
        emit_constant(out, width, to, from.value);
    else if (from.kind == IN_MEMORY)
        emit_transfer(out, width, true, to, from);
    else
        emit_copy(out, width, to, numbers[from.reg]);
}

/* Returns a register that has the operand's value. */
static unsigned emit_source(struct emitter *out, enum width width, struct operand from)
{
    if (from.kind == IN_REGISTER)
        return numbers[from.reg];
    if (from.kind == CONSTANT && !from.value)
        return ZERO;
    emit_fetch(out, width, SCRATCH, from);
    return SCRATCH;
}

void emit_move(struct emitter *out, enum width width, struct operand to, struct operand from)
{
    if (to.kind == IN_MEMORY)
        emit_transfer(out, width, false, emit_source(out, width, from), to);
    else
        emit_fetch(out, width, numbers[to.reg], from);
}

/* Of those that are one instruction on two registers. */
static const uint32_t opcodes[] = {
    [DO_ADD] = 0x0b000000, [DO_SUB] = 0x4b000000,  [DO_AND] = 0x0a000000,  [DO_OR] = 0x2a000000,
    [DO_XOR] = 0x4a000000, [DO_SLL] = 0x1ac02000,  [DO_SRL] = 0x1ac02400,  [DO_SRA] = 0x1ac02800,
    [DO_MUL] = 0x1b007c00, [DO_MULH] = 0x1b407c00, [DO_MULHU] = 0x1bc07c00};

void emit_update(struct emitter *out, enum width width, enum host_operation operation,
                 enum host_register reg, struct operand with)
{
    unsigned number = numbers[reg];
    if (with.kind == CONSTANT && operation == DO_SLL) {
        emit_three(out, width, opcodes[DO_OR] | with.value << 10, number, ZERO, number);
    } else if (with.kind == CONSTANT && operation == DO_ADD && with.value >= -LARGEST_IMMEDIATE &&
               with.value <= LARGEST_IMMEDIATE) {
        uint32_t add_or_sub =
            with.value < 0 ? 0x51000000 | -with.value << 10 : 0x11000000 | with.value << 10;
        emit_three(out, width, add_or_sub, number, number, 0);
    } else {
        emit_three(out, width, opcodes[operation], number, number, emit_source(out, width, with));
    }
}

static void emit_comparison(struct emitter *out, enum width width, unsigned left, unsigned right)
{
    emit_three(out, width, 0x6b000000, ZERO, left, right); /* subs */
}

static const uint8_t condition_codes[] = {
    [IF_EQUAL] = 0,     [IF_UNEQUAL] = 1,   [IF_NOT_BELOW] = 2, [IF_BELOW] = 3,
    [IF_NOT_ABOVE] = 9, [IF_AT_LEAST] = 10, [IF_LESS] = 11};

/* The processor gives 0 for a zero divisor, and RISC-V all ones. The remainders agree. */
static void emit_division(struct emitter *out, enum width width, bool is_signed, bool remainder)
{
    const unsigned left = numbers[RESULT], right = numbers[OPERAND];
    emit_three(out, width, is_signed ? 0x1ac00c00 : 0x1ac00800, SCRATCH, left, right);
    if (remainder) {
        emit_three(out, width, 0x1b008000 | left << 10, left, SCRATCH, right); /* msub */
    } else {
        emit_comparison(out, width, right, ZERO);
        emit_three(out, width, 0x5a800000 | condition_codes[IF_UNEQUAL] << 12, left, SCRATCH,
                   ZERO); /* csinv */
    }
}

void emit_arithmetic(struct emitter *out, enum width width, enum host_operation operation)
{
    const unsigned left = numbers[RESULT], right = numbers[OPERAND];
    if (operation == DO_SLT || operation == DO_SLTU) {
        emit_comparison(out, width, left, right);
        uint32_t unless = condition_codes[operation == DO_SLT ? IF_AT_LEAST : IF_NOT_BELOW];
        emit_three(out, width, 0x1a800400 | unless << 12, left, ZERO, ZERO); /* csinc */
    } else if (operation == DO_MULHSU) {
        /* The unsigned product is too high by the right side when the left is negative. */
        emit_three(out, WIDE, opcodes[DO_AND] | 2 << 22 | 63 << 10, SCRATCH, right, left); /* asr */
        emit_three(out, WIDE, opcodes[DO_MULHU], left, left, right);
        emit_three(out, WIDE, opcodes[DO_SUB], left, left, SCRATCH);
    } else if (operation >= DO_DIV && operation <= DO_REMU) {
        emit_division(out, width, operation == DO_DIV || operation == DO_REM, operation >= DO_REM);
    } else {
        emit_three(out, width, opcodes[operation], left, left, right);
    }
    if (width == NARROW)
        emit_three(out, WIDE, 0x13407c00, left, left, 0); /* sxtw */
}

/* The kind is 0 for a store, 1 for a load, and 2 for one that extends the sign. */
static void emit_guest_access(struct emitter *out, unsigned log_size, unsigned kind)
{
    emit_three(out, NARROW, 0x38206800 | log_size << 30 | kind << 22, numbers[OPERAND], X_MEMORY,
               numbers[RESULT]);
}

void emit_guest_load(struct emitter *out, unsigned log_size, bool is_signed)
{
    emit_guest_access(out, log_size, is_signed && log_size < 3 ? 2 : 1);
}

void emit_guest_store(struct emitter *out, unsigned log_size)
{
    emit_guest_access(out, log_size, 0);
}

static uint8_t *emit_branch(struct emitter *out, unsigned code)
{
    uint8_t *branch = out->at;
    emit(out, 0x54000000 | code);
    return branch;
}

uint8_t *emit_skip(struct emitter *out)
{
    enum {
        ALWAYS = 14
    };
    return emit_branch(out, ALWAYS);
}

uint8_t *emit_skip_if(struct emitter *out, enum width width, enum host_register left,
                      enum condition condition, struct operand right)
{
    emit_comparison(out, width, numbers[left], emit_source(out, width, right));
    return emit_branch(out, condition_codes[condition]);
}

void land(const struct emitter *out, uint8_t *skip)
{
    uint32_t branch;
    memcpy(&branch, skip, sizeof branch);
    emit(&(struct emitter){skip}, branch | (out->at - skip) / sizeof branch << 5);
}

struct link_patch host_link(const uint8_t *jump, const uint8_t *target)
{
    return (struct link_patch){jump, 0x14000000 | ((target - jump) / 4 & 0x3ffffff)};
}

void emit_jump(struct emitter *out, const uint8_t *target)
{
    emit(out, host_link(out->at, target).bytes);
}

void emit_indirect_jump(struct emitter *out, struct operand target)
{
    emit(out, 0xd61f0000 | emit_source(out, WIDE, target) << 5); /* br */
}

void emit_jump_target(struct emitter *out)
{
    emit(out, 0xd503249f); /* bti j */
}

/* perf may take whatever x30 holds for the caller of a block. */
static void emit_clearing_of_link(struct emitter *out)
{
    emit_copy(out, WIDE, LR, ZERO);
}

void emit_call(struct emitter *out, uintptr_t function)
{
    emit_constant(out, WIDE, SCRATCH, (int64_t)function);
    emit(out, 0xd63f0000 | SCRATCH << 5); /* blr */
    emit_clearing_of_link(out);
    emit_copy(out, WIDE, numbers[RESULT], 0);
}

void emit_nothing(struct emitter *out)
{
    emit(out, 0xd503201f);
}

void emit_linkable_jump(struct emitter *out)
{
    emit_jump(out, out->at + sizeof(uint32_t));
    emit(out, 0x10ffffe0 | numbers[RESULT]); /* adr, of the instruction before */
}

void emit_entry(struct emitter *out, const void *stack)
{
    emit(out, 0xd503233f); /* paciasp */
    emit(out, 0xa9bd7bfd); /* stp x29, x30, [sp, #-48]! */
    emit(out, 0x910003fd); /* mov x29, sp */
    emit(out, 0xa90153f3); /* stp x19, x20, [sp, #16] */
    emit(out, 0xf90013f5); /* str x21, [sp, #32] */
    emit(out, 0x910003f5); /* mov x21, sp */
    emit_copy(out, WIDE, X_MACHINE, 0);
    emit_copy(out, WIDE, X_MEMORY, 2);
    emit_clearing_of_link(out);
    if (stack) {
        emit_constant(out, WIDE, SCRATCH, (intptr_t)stack);
        emit(out, 0x9100021f); /* mov sp, x16 */
    }
}

void emit_return(struct emitter *out)
{
    emit_copy(out, WIDE, 0, numbers[RESULT]);
    emit(out, 0x910002bf); /* mov sp, x21 */
    emit(out, 0xf94013f5); /* ldr x21, [sp, #32] */
    emit(out, 0xa94153f3); /* ldp x19, x20, [sp, #16] */
    emit(out, 0xa8c37bfd); /* ldp x29, x30, [sp], #48 */
    emit(out, 0xd50323bf); /* autiasp */
    emit(out, 0xd65f03c0); /* ret */
}

int host_cache_protection(void)
{
    return PROT_READ | PROT_WRITE | PROT_EXEC | (getauxval(AT_HWCAP2) & HWCAP2_BTI ? PROT_BTI : 0);
}

const void *host_interrupted_pc(const void *context)
{
    return (const void *)((const ucontext_t *)context)->uc_mcontext.pc;
}

void host_float_begin(unsigned rounding)
{
    static const uint64_t modes[] = {
        [TO_NEAREST_EVEN] = 0, [UPWARD] = 1, [DOWNWARD] = 2, [TOWARD_ZERO] = 3};
    __asm__ volatile("msr fpcr, %0; msr fpsr, xzr" : : "r"(modes[rounding] << 22) : "memory");
}

unsigned host_float_end(void)
{
    uint64_t status;
    __asm__ volatile("mrs %0, fpsr; msr fpcr, xzr" : "=r"(status) : : "memory");
    return (status & 1 ? FLAG_INVALID : 0) | (status & 2 ? FLAG_DIVIDE_BY_ZERO : 0) |
           (status & 4 ? FLAG_OVERFLOW : 0) | (status & 8 ? FLAG_UNDERFLOW : 0) |
           (status & 16 ? FLAG_INEXACT : 0);
}

#endif
