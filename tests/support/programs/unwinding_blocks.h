/* x86-64 blocks with every kind of frame. Each is entered by way of `enter`, and calls rsi. */
#ifndef JITSYM_TESTS_UNWINDING_BLOCKS_H
#define JITSYM_TESTS_UNWINDING_BLOCKS_H

#include <jitsym.h>

/*
 * The assembler writes the code, and for `with_cfi` the CFI too. All of them spoil the registers
 * that they have saved, so an unwinder that misses one is found out.
 */
asm(R"(.pushsection .text
.intel_syntax noprefix
.macro bounds name
.globl \name, \name\()_end
\name:
.endm
bounds prologue
    push rbp; push rbx; push r12
    xor ebx, ebx; xor ebp, ebp; xor r12d, r12d
    jmp rdi
prologue_end:
bounds in_context
    call rsi
    pop r12; pop rbx; pop rbp; ret
in_context_end:
bounds pushing
    push r13; push r14
    xor r13d, r13d; xor r14d, r14d
    call rsi
    pop r14; pop r13; pop r12; pop rbx; pop rbp; ret
pushing_end:
bounds frame_pointer
    push rbp; mov rbp, rsp; push r15; push rbx
    xor r15d, r15d; xor ebx, ebx
    sub rsp, 64
    call rsi
    add rsp, 64
    pop rbx; pop r15; pop rbp; ret
frame_pointer_end:
bounds with_cfi
    .cfi_startproc
    push rbx; .cfi_adjust_cfa_offset 8; .cfi_offset rbx, -16
    mov rbx, rsp; .cfi_def_cfa_register rbx
    test rsi, rsi; jnz 1f
    .cfi_remember_state
    pop rbx; .cfi_def_cfa rsp, 8; .cfi_restore rbx
    ret; .cfi_restore_state
1:  sub rsp, 32; call rsi
    mov rsp, rbx
    pop rbx; .cfi_def_cfa rsp, 8; .cfi_restore rbx
    ret
    .cfi_endproc
with_cfi_end:
bounds ends_in_call
    sub rsp, 40; call rsi
ends_in_call_end:
.att_syntax
.popsection)");

extern "C" const unsigned char prologue[], prologue_end[], in_context[], in_context_end[],
    pushing[], pushing_end[], frame_pointer[], frame_pointer_end[], with_cfi[], with_cfi_end[],
    ends_in_call[], ends_in_call_end[];

enum : uint16_t {
    RBX = 3,
    RBP = 6,
    RSP = 7,
    R12 = 12,
    R13,
    R14
};

#define CFA(at, size)                                                                              \
    {                                                                                              \
        at, JITSYM_FRAME_CFA, RSP, size                                                            \
    }
#define PUSHED(at, reg, size)                                                                      \
    CFA(at, size),                                                                                 \
    {                                                                                              \
        at, JITSYM_FRAME_SAVED, reg, -(size)                                                       \
    }
#define POPPED(at, reg, size)                                                                      \
    CFA(at, size),                                                                                 \
    {                                                                                              \
        at, JITSYM_FRAME_RESTORED, reg, 0                                                          \
    }
#define ENTERED PUSHED(0, RBP, 16), PUSHED(0, RBX, 24), PUSHED(0, R12, 32)

const jitsym_frame_step context_steps[] = {ENTERED};
const jitsym_frame_step prologue_steps[] = {PUSHED(1, RBP, 16), PUSHED(2, RBX, 24),
                                            PUSHED(4, R12, 32)};
const jitsym_frame_step epilogue_steps[] = {ENTERED, POPPED(2, R12, 24), POPPED(3, RBX, 16),
                                            POPPED(4, RBP, 8)};
const jitsym_frame_step pushing_steps[] = {ENTERED,
                                           PUSHED(2, R13, 40),
                                           PUSHED(4, R14, 48),
                                           POPPED(14, R14, 40),
                                           POPPED(16, R13, 32),
                                           POPPED(18, R12, 24),
                                           POPPED(19, RBX, 16),
                                           POPPED(20, RBP, 8)};
const jitsym_frame_step ends_in_call_steps[] = {CFA(4, 48)};

#endif
