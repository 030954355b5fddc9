/* x86-64 blocks with every kind of frame. Each is entered by way of `enter`, and calls rsi. */
#ifndef JITSYM_TESTS_UNWINDING_X86_64_H
#define JITSYM_TESTS_UNWINDING_X86_64_H

#include <jitsym.h>
#include <sys/mman.h>
#include <ucontext.h>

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

.globl keeps_registers, after_checked_call
keeps_registers: .cfi_startproc
.irp reg, rbx, rbp, r12, r13, r14, r15
    push %\reg; .cfi_adjust_cfa_offset 8; .cfi_rel_offset \reg, 0
    mov $0x5eed, %\reg
.endr
    push %rax; .cfi_adjust_cfa_offset 8
    mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; call *%rax
after_checked_call:
    pop %rax; .cfi_adjust_cfa_offset -8
    xor %ecx, %ecx
.irp reg, r15, r14, r13, r12, rbp, rbx
    xor $0x5eed, %\reg; or %\reg, %rcx
    pop %\reg; .cfi_adjust_cfa_offset -8; .cfi_restore \reg
.endr
    sete %al; ret
.cfi_endproc
.popsection)");

enum : uint16_t {
    RBX = 3,
    RBP = 6,
    RSP = 7,
    R12 = 12,
    R13,
    R14
};

constexpr size_t instruction_alignment = 1, call_in_context_size = 2;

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

inline int code_protection()
{
    return PROT_READ | PROT_WRITE | PROT_EXEC;
}

inline unsigned char *interrupted_pc(void *context)
{
    return reinterpret_cast<unsigned char *>(
        static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP]);
}

/* Raises SIGTRAP at each instruction, by the processor's trap flag. */
struct Stepper {
    __attribute__((always_inline)) void start(unsigned char *, size_t)
    {
        asm volatile("pushf; orl $0x100, (%%rsp); popf" ::: "memory");
    }

    void pass(const unsigned char *)
    {
    }

    __attribute__((always_inline)) void stop()
    {
        asm volatile("pushf; andl $~0x100, (%%rsp); popf" ::: "memory");
    }
};

#endif
