/* The x86-64 back end. r15 points to the guest's memory. */
#include "float_state.h"
#include "host.h"

#ifdef __x86_64__

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <xmmintrin.h>

enum {
    REX_W = 0x48,
    JNE = 0x75,
    JMP = 0xeb,
    JUMP_SIZE = 5,
    DWARF_RBX = 3,
    DWARF_RBP = 6,
    DWARF_RSP = 7,
    DWARF_R15 = 15
};

/* rax, rcx, rdi, rsi, rdx, rbx and rbp, as instructions encode them. */
static const uint8_t numbers[] = {
    [RESULT] = 0,     [OPERAND] = 1, [ARGUMENT_1] = 7,   [ARGUMENT_2] = 6,
    [ARGUMENT_3] = 2, [MACHINE] = 3, [FRAME_POINTER] = 5};

/* The CFA counts from rsp, as rbp holds the call chain. */
const struct host host = {
    .entry = {{{1, JITSYM_FRAME_CFA, DWARF_RSP, 16},
               {1, JITSYM_FRAME_SAVED, DWARF_RBP, -16},
               {5, JITSYM_FRAME_CFA, DWARF_RSP, 24},
               {5, JITSYM_FRAME_SAVED, DWARF_RBX, -24},
               {7, JITSYM_FRAME_CFA, DWARF_RSP, 32},
               {7, JITSYM_FRAME_SAVED, DWARF_R15, -32}},
              6},
    .exit = {{{2, JITSYM_FRAME_CFA, DWARF_RSP, 24},
              {2, JITSYM_FRAME_RESTORED, DWARF_R15, 0},
              {3, JITSYM_FRAME_CFA, DWARF_RSP, 16},
              {3, JITSYM_FRAME_RESTORED, DWARF_RBX, 0},
              {4, JITSYM_FRAME_CFA, DWARF_RSP, 8},
              {4, JITSYM_FRAME_RESTORED, DWARF_RBP, 0}},
             6},
    .machine_register = DWARF_RBX,
    .largest_cache = 1 << 30,
};

static void emit_bytes(struct emitter *out, const void *bytes, size_t size)
{
    out->at = mempcpy(out->at, bytes, size);
}

#define EMIT(out, ...)                                                                             \
    emit_bytes(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void emit_u32(struct emitter *out, uint32_t value)
{
    emit_bytes(out, &value, sizeof value);
}

static void emit_width(struct emitter *out, enum width width)
{
    if (width == WIDE)
        EMIT(out, REX_W);
}

/* `middle` is a register's number, or for some opcodes more of the opcode. */
static void emit_instruction(struct emitter *out, enum width width, uint8_t opcode, unsigned middle,
                             struct operand other)
{
    unsigned mode = other.kind == IN_REGISTER ? 3 : other.value <= INT8_MAX ? 1 : 2;
    emit_width(out, width);
    EMIT(out, opcode, mode << 6 | middle << 3 | numbers[other.reg]);
    if (mode == 1)
        EMIT(out, other.value);
    if (mode == 2)
        emit_u32(out, other.value);
}

void emit_move(struct emitter *out, enum width width, struct operand to, struct operand from)
{
    if (from.kind == CONSTANT && width == WIDE && from.value != (int32_t)from.value) {
        EMIT(out, REX_W, 0xb8 | numbers[to.reg]);
        emit_bytes(out, &from.value, sizeof from.value);
    } else if (from.kind == CONSTANT) {
        emit_instruction(out, width, 0xc7, 0, to);
        emit_u32(out, from.value);
    } else if (to.kind == IN_MEMORY) {
        emit_instruction(out, width, 0x89, numbers[from.reg], to);
    } else {
        emit_instruction(out, width, 0x8b, numbers[to.reg], from);
    }
}

/* add, or, and, sub, xor and cmp differ only in three bits, which are the `kind`. */
static void emit_simple(struct emitter *out, enum width width, unsigned kind,
                        enum host_register reg, struct operand with)
{
    if (with.kind != CONSTANT) {
        emit_instruction(out, width, kind << 3 | 3, numbers[reg], with);
    } else if (with.value == (int8_t)with.value) {
        emit_instruction(out, width, 0x83, kind, in_register(reg));
        EMIT(out, with.value);
    } else {
        emit_instruction(out, width, 0x81, kind, in_register(reg));
        emit_u32(out, with.value);
    }
}

static void emit_comparison(struct emitter *out, enum width width, enum host_register left,
                            struct operand right)
{
    emit_simple(out, width, 7, left, right);
}

void emit_update(struct emitter *out, enum width width, enum host_operation operation,
                 enum host_register reg, struct operand with)
{
    static const uint8_t kinds[] = {
        [DO_ADD] = 0, [DO_OR] = 1, [DO_AND] = 4, [DO_SUB] = 5, [DO_XOR] = 6};
    if (operation == DO_SLL) {
        emit_instruction(out, width, 0xc1, 4, in_register(reg));
        EMIT(out, with.value);
    } else {
        emit_simple(out, width, kinds[operation], reg, with);
    }
}

static uint8_t *emit_short_jump(struct emitter *out, uint8_t opcode)
{
    EMIT(out, opcode, 0);
    return out->at;
}

uint8_t *emit_skip(struct emitter *out)
{
    return emit_short_jump(out, JMP);
}

uint8_t *emit_skip_if(struct emitter *out, enum width width, enum host_register left,
                      enum condition condition, struct operand right)
{
    static const uint8_t jumps[] = {
        [IF_EQUAL] = 0x74, [IF_UNEQUAL] = JNE,    [IF_LESS] = 0x7c,     [IF_AT_LEAST] = 0x7d,
        [IF_BELOW] = 0x72, [IF_NOT_BELOW] = 0x73, [IF_NOT_ABOVE] = 0x76};
    emit_comparison(out, width, left, right);
    return emit_short_jump(out, jumps[condition]);
}

void land(const struct emitter *out, uint8_t *skip)
{
    skip[-1] = out->at - skip;
}

static void emit_high_product(struct emitter *out, enum host_operation operation)
{
    if (operation == DO_MULHSU) {
        /* The unsigned product is too high by rcx when rax is negative. */
        EMIT(out, REX_W, 0x99);       /* cqo */
        EMIT(out, REX_W, 0x21, 0xca); /* and rdx, rcx */
        EMIT(out, REX_W, 0x89, 0xd6); /* mov rsi, rdx */
    }
    EMIT(out, REX_W, 0xf7, operation == DO_MULH ? 0xe9 : 0xe1); /* imul or mul rcx */
    EMIT(out, REX_W, 0x89, 0xd0);                               /* mov rax, rdx */
    if (operation == DO_MULHSU)
        EMIT(out, REX_W, 0x29, 0xf0); /* sub rax, rsi */
}

/* x86 traps on a zero divisor and on overflow, where RISC-V defines a result. */
static void emit_division(struct emitter *out, enum width width, bool is_signed, bool remainder)
{
    EMIT(out, REX_W, 0x89, 0xc2); /* mov rdx, rax */
    uint8_t *nonzero = emit_skip_if(out, width, OPERAND, IF_UNEQUAL, constant(0));
    emit_move(out, WIDE, in_register(RESULT), constant(-1));
    uint8_t *by_zero = emit_skip(out);

    land(out, nonzero);
    EMIT(out, 0x31, 0xd2); /* xor edx, edx */
    uint8_t *by_minus_one = NULL;
    if (is_signed) {
        uint8_t *ordinary = emit_skip_if(out, width, OPERAND, IF_UNEQUAL, constant(-1));
        EMIT(out, REX_W, 0xf7, 0xd8); /* neg rax */
        by_minus_one = emit_skip(out);
        land(out, ordinary);
        emit_width(out, width);
        EMIT(out, 0x99); /* cqo */
    }
    emit_instruction(out, width, 0xf7, is_signed ? 7 : 6, in_register(OPERAND)); /* idiv or div */

    land(out, by_zero);
    if (by_minus_one)
        land(out, by_minus_one);
    if (remainder)
        EMIT(out, REX_W, 0x89, 0xd0); /* mov rax, rdx */
}

void emit_arithmetic(struct emitter *out, enum width width, enum host_operation operation)
{
    static const uint8_t shifts[] = {[DO_SLL] = 4, [DO_SRL] = 5, [DO_SRA] = 7};
    if (operation == DO_SLL || operation == DO_SRL || operation == DO_SRA) {
        emit_instruction(out, width, 0xd3, shifts[operation], in_register(RESULT)); /* by cl */
    } else if (operation == DO_SLT || operation == DO_SLTU) {
        emit_comparison(out, width, RESULT, in_register(OPERAND));
        EMIT(out, 0x0f, operation == DO_SLT ? 0x9c : 0x92, 0xc0); /* setl or setb al */
        EMIT(out, 0x0f, 0xb6, 0xc0);                              /* movzx eax, al */
    } else if (operation == DO_MUL) {
        EMIT(out, REX_W, 0x0f, 0xaf, 0xc1); /* imul rax, rcx */
    } else if (operation >= DO_MULH && operation <= DO_MULHU) {
        emit_high_product(out, operation);
    } else if (operation >= DO_DIV && operation <= DO_REMU) {
        emit_division(out, width, operation == DO_DIV || operation == DO_REM, operation >= DO_REM);
    } else {
        emit_update(out, width, operation, RESULT, in_register(OPERAND));
    }
    if (width == NARROW)
        EMIT(out, REX_W, 0x98); /* cdqe */
}

/* Its operands are rcx and [r15 + rax]. */
static void emit_guest_access(struct emitter *out, const char *opcode)
{
    emit_bytes(out, opcode, strlen(opcode));
    EMIT(out, 0x0c, 0x07);
}

void emit_guest_load(struct emitter *out, unsigned log_size, bool is_signed)
{
    static const char *const opcodes[2][4] = {
        {"\x41\x0f\xb6", "\x41\x0f\xb7", "\x41\x8b", "\x49\x8b"},
        {"\x49\x0f\xbe", "\x49\x0f\xbf", "\x49\x63", "\x49\x8b"}};
    emit_guest_access(out, opcodes[is_signed][log_size]);
}

void emit_guest_store(struct emitter *out, unsigned log_size)
{
    static const char *const opcodes[] = {"\x41\x88", "\x66\x41\x89", "\x41\x89", "\x49\x89"};
    emit_guest_access(out, opcodes[log_size]);
}

struct link_patch host_link(const uint8_t *jump, const uint8_t *target)
{
    return (struct link_patch){jump + 1, target - (jump + JUMP_SIZE)};
}

void emit_jump(struct emitter *out, const uint8_t *target)
{
    uint32_t distance = host_link(out->at, target).bytes;
    EMIT(out, 0xe9);
    emit_u32(out, distance);
}

void emit_indirect_jump(struct emitter *out, struct operand target)
{
    emit_instruction(out, NARROW, 0xff, 4, target);
}

void emit_jump_target(struct emitter *out)
{
    (void)out;
}

/* The entry has left the stack aligned for a call. */
void emit_call(struct emitter *out, uintptr_t function)
{
    emit_move(out, WIDE, in_register(RESULT), constant((int64_t)function));
    EMIT(out, 0xff, 0xd0); /* call rax */
}

void emit_nothing(struct emitter *out)
{
    EMIT(out, 0x90);
}

void emit_linkable_jump(struct emitter *out)
{
    const uint8_t *jump = out->at;
    emit_jump(out, jump + JUMP_SIZE);
    EMIT(out, REX_W, 0x8d, 0x05); /* lea rax, [rip + distance] */
    emit_u32(out, jump - (out->at + sizeof(uint32_t)));
}

/* The library asks for no other stack on this host. */
void emit_entry(struct emitter *out, const void *stack)
{
    (void)stack;
    EMIT(out, 0x55, REX_W, 0x89, 0xe5); /* push rbp; mov rbp, rsp */
    EMIT(out, 0x53, 0x41, 0x57);        /* push rbx; push r15 */
    EMIT(out, REX_W, 0x89, 0xfb);       /* mov rbx, rdi */
    EMIT(out, 0x49, 0x89, 0xd7);        /* mov r15, rdx */
}

void emit_return(struct emitter *out)
{
    EMIT(out, 0x41, 0x5f, 0x5b, 0x5d, 0xc3); /* pop r15; pop rbx; pop rbp; ret */
}

int host_cache_protection(void)
{
    return PROT_READ | PROT_WRITE | PROT_EXEC;
}

const void *host_interrupted_pc(const void *context)
{
    return (const void *)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

void host_float_begin(unsigned rounding)
{
    static const unsigned modes[] = {[TO_NEAREST_EVEN] = _MM_ROUND_NEAREST,
                                     [TOWARD_ZERO] = _MM_ROUND_TOWARD_ZERO,
                                     [DOWNWARD] = _MM_ROUND_DOWN,
                                     [UPWARD] = _MM_ROUND_UP};
    _mm_setcsr(_MM_MASK_MASK | modes[rounding]);
}

unsigned host_float_end(void)
{
    unsigned status = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return (status & _MM_EXCEPT_INEXACT ? FLAG_INEXACT : 0) |
           (status & _MM_EXCEPT_UNDERFLOW ? FLAG_UNDERFLOW : 0) |
           (status & _MM_EXCEPT_OVERFLOW ? FLAG_OVERFLOW : 0) |
           (status & _MM_EXCEPT_DIV_ZERO ? FLAG_DIVIDE_BY_ZERO : 0) |
           (status & _MM_EXCEPT_INVALID ? FLAG_INVALID : 0);
}

#endif
