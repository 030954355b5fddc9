#include "arithmetic.h"

enum {
    ADD,
    SLL,
    SLT,
    SLTU,
    XOR,
    SRL,
    OR,
    AND
};

enum {
    MUL,
    MULH,
    MULHSU,
    MULHU,
    DIV,
    DIVU,
    REM,
    REMU
};

enum {
    JNE = 0x75,
    JMP = 0xeb
};

bool emit_base_operation(struct emitter *out, unsigned funct3, bool alternate, bool wide)
{
    if ((alternate && funct3 != ADD && funct3 != SRL) ||
        (!wide && funct3 != ADD && funct3 != SLL && funct3 != SRL))
        return false;
    emit_width(out, wide);
    switch (funct3) {
    case ADD:
        EMIT(out, alternate ? 0x29 : 0x01, 0xc8); /* sub or add rax, rcx */
        break;
    case SLL:
        EMIT(out, 0xd3, 0xe0); /* shl rax, cl */
        break;
    case SRL:
        EMIT(out, 0xd3, alternate ? 0xf8 : 0xe8); /* sar or shr rax, cl */
        break;
    case SLT:
    case SLTU:
        EMIT(out, 0x39, 0xc8);                              /* cmp rax, rcx */
        EMIT(out, 0x0f, funct3 == SLT ? 0x9c : 0x92, 0xc0); /* setl or setb al */
        EMIT(out, 0x0f, 0xb6, 0xc0);                        /* movzx eax, al */
        break;
    case XOR:
        EMIT(out, 0x31, 0xc8);
        break;
    case OR:
        EMIT(out, 0x09, 0xc8);
        break;
    default:
        EMIT(out, 0x21, 0xc8);
    }
    return true;
}

static void emit_high_product(struct emitter *out, unsigned funct3)
{
    if (funct3 == MULHSU) {
        /* The unsigned product is too high by rcx when rax is negative. */
        EMIT(out, REX_W, 0x99);       /* cqo */
        EMIT(out, REX_W, 0x21, 0xca); /* and rdx, rcx */
        EMIT(out, REX_W, 0x89, 0xd6); /* mov rsi, rdx */
    }
    EMIT(out, REX_W, 0xf7, funct3 == MULH ? 0xe9 : 0xe1); /* imul or mul rcx */
    EMIT(out, REX_W, 0x89, 0xd0);                         /* mov rax, rdx */
    if (funct3 == MULHSU)
        EMIT(out, REX_W, 0x29, 0xf0); /* sub rax, rsi */
}

/* x86 traps on a zero divisor and on overflow, where RISC-V defines a result. */
static void emit_division(struct emitter *out, bool is_signed, bool remainder, bool wide)
{
    EMIT(out, REX_W, 0x89, 0xc2); /* mov rdx, rax */
    emit_width(out, wide);
    EMIT(out, 0x85, 0xc9); /* test rcx, rcx */
    uint8_t *nonzero = emit_skip(out, JNE);
    emit_constant(out, RAX, -1);
    uint8_t *by_zero = emit_skip(out, JMP);

    land(out, nonzero);
    EMIT(out, 0x31, 0xd2); /* xor edx, edx */
    uint8_t *by_minus_one = NULL;
    if (is_signed) {
        emit_width(out, wide);
        EMIT(out, 0x83, 0xf9, 0xff); /* cmp rcx, -1 */
        uint8_t *ordinary = emit_skip(out, JNE);
        EMIT(out, REX_W, 0xf7, 0xd8); /* neg rax */
        by_minus_one = emit_skip(out, JMP);
        land(out, ordinary);
        emit_width(out, wide);
        EMIT(out, 0x99); /* cqo */
    }
    emit_width(out, wide);
    EMIT(out, 0xf7, is_signed ? 0xf9 : 0xf1); /* idiv or div rcx */

    land(out, by_zero);
    if (by_minus_one)
        land(out, by_minus_one);
    if (remainder)
        EMIT(out, REX_W, 0x89, 0xd0); /* mov rax, rdx */
}

bool emit_multiply_or_divide(struct emitter *out, unsigned funct3, bool wide)
{
    if (funct3 == MUL)
        EMIT(out, REX_W, 0x0f, 0xaf, 0xc1); /* imul rax, rcx */
    else if (funct3 >= DIV)
        emit_division(out, funct3 == DIV || funct3 == REM, funct3 >= REM, wide);
    else if (wide)
        emit_high_product(out, funct3);
    else
        return false;
    return true;
}
