/*
 * AArch64 blocks with every kind of frame. Each is entered by way of `enter`, and calls x1. They
 * sign their return addresses and mark their entries, which older processors ignore.
 */
#ifndef JITSYM_TESTS_UNWINDING_AARCH64_H
#define JITSYM_TESTS_UNWINDING_AARCH64_H

#include <jitsym.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <vector>

/*
 * The assembler writes the code, and for `with_cfi` the CFI too. All of them spoil the registers
 * that they have saved, so an unwinder that misses one is found out.
 */
asm(R"(.pushsection .text
.arch armv8.5-a
.macro bounds name
.globl \name, \name\()_end
\name:
.endm
bounds prologue
    paciasp; stp x29, x30, [sp, #-32]!; str x19, [sp, #16]; str d8, [sp, #24]
    mov x19, #0; mov x29, #0; movi d8, #0
    br x0
prologue_end:
bounds in_context
    bti j; blr x1
    ldr d8, [sp, #24]; ldr x19, [sp, #16]; ldp x29, x30, [sp], #32; autiasp; ret
in_context_end:
bounds pushing
    bti j; stp x20, x21, [sp, #-16]!
    mov x20, #0; mov x21, #0
    blr x1
    ldp x20, x21, [sp], #16
    ldr d8, [sp, #24]; ldr x19, [sp, #16]; ldp x29, x30, [sp], #32; autiasp; ret
pushing_end:
bounds frame_pointer
    paciasp; stp x29, x30, [sp, #-48]!; mov x29, sp
    blr x1
    ldp x29, x30, [sp], #48; autiasp; ret
frame_pointer_end:
bounds with_cfi
    .cfi_startproc
    paciasp; .cfi_window_save
    stp x19, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x19, -16; .cfi_offset x30, -8
    mov x19, sp; .cfi_def_cfa_register x19
    sub sp, sp, #32; blr x1
    mov sp, x19
    ldp x19, x30, [sp], #16; .cfi_def_cfa sp, 0; .cfi_restore x19; .cfi_restore x30
    autiasp; .cfi_window_save
    ret
    .cfi_endproc
with_cfi_end:
bounds ends_in_call
    bti c; str x30, [sp, #-48]!; blr x1
ends_in_call_end:

.globl keeps_registers, after_checked_call
keeps_registers: .cfi_startproc
.irp reg, x30, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8
    str \reg, [sp, #-16]!; .cfi_adjust_cfa_offset 16; .cfi_rel_offset \reg, 0
.endr
.irp reg, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29
    mov \reg, #0x5eed
.endr
    fmov d8, x19
    mov x3, x0; mov x0, x1; mov x1, x2; blr x3
after_checked_call:
    fmov x0, d8; mov x1, #0x5eed; eor x0, x0, x1
    ldr d8, [sp], #16; .cfi_adjust_cfa_offset -16
.irp reg, x29, x28, x27, x26, x25, x24, x23, x22, x21, x20, x19
    eor \reg, \reg, x1; orr x0, x0, \reg
    ldr \reg, [sp], #16; .cfi_adjust_cfa_offset -16
.endr
    ldr x30, [sp], #16; .cfi_adjust_cfa_offset -16
    cmp x0, #0; cset x0, eq; ret
.cfi_endproc
.popsection)");

enum : uint16_t {
    X19 = 19,
    X20,
    X21,
    X29 = 29,
    X30,
    SP,
    D8 = 72
};

constexpr size_t instruction_alignment = 4, call_in_context_size = 8;

/* clang-format off */
#define CFA(at, size) {at, JITSYM_FRAME_CFA, SP, size}
#define SAVED(at, reg, below) {at, JITSYM_FRAME_SAVED, reg, -(below)}
#define RESTORED(at, reg) {at, JITSYM_FRAME_RESTORED, reg, 0}
#define ENTERED CFA(0, 32), SAVED(0, X29, 32), SAVED(0, X30, 24), SAVED(0, X19, 16), SAVED(0, D8, 8)
#define LEFT(at) CFA(at, 0), RESTORED(at, X29), RESTORED(at, X30), RESTORED(at, X19), RESTORED(at, D8)
/* clang-format on */

const jitsym_frame_step context_steps[] = {ENTERED};
const jitsym_frame_step prologue_steps[] = {CFA(8, 32), SAVED(8, X29, 32), SAVED(8, X30, 24),
                                            SAVED(12, X19, 16), SAVED(16, D8, 8)};
const jitsym_frame_step epilogue_steps[] = {ENTERED, LEFT(12)};
const jitsym_frame_step pushing_steps[] = {ENTERED,           CFA(8, 48),  SAVED(8, X20, 48),
                                           SAVED(8, X21, 40), CFA(24, 32), RESTORED(24, X20),
                                           RESTORED(24, X21), LEFT(36)};
const jitsym_frame_step ends_in_call_steps[] = {CFA(8, 48), SAVED(8, X30, 48)};

inline int code_protection()
{
    return PROT_READ | PROT_WRITE | PROT_EXEC | (getauxval(AT_HWCAP2) & HWCAP2_BTI ? PROT_BTI : 0);
}

inline unsigned char *interrupted_pc(void *context)
{
    return reinterpret_cast<unsigned char *>(static_cast<ucontext_t *>(context)->uc_mcontext.pc);
}

/*
 * A thread cannot step itself here. So the code gets a `brk` in every place, of which the handler
 * takes out the one that it has met. The code has no loops.
 */
class Stepper
{
  public:
    void start(unsigned char *code, size_t size)
    {
        words = reinterpret_cast<uint32_t *>(code);
        original.assign(words, words + size / sizeof *words);
        for (size_t i = 0; i < original.size(); i++)
            write(i, 0xd4200000);
    }

    void pass(const unsigned char *pc)
    {
        size_t index = reinterpret_cast<const uint32_t *>(pc) - words;
        write(index, original[index]);
    }

    void stop()
    {
        for (size_t i = 0; i < original.size(); i++)
            write(i, original[i]);
    }

  private:
    void write(size_t index, uint32_t word)
    {
        words[index] = word;
        __builtin___clear_cache((char *)&words[index], (char *)&words[index + 1]);
    }

    uint32_t *words = nullptr;
    std::vector<uint32_t> original;
};

#endif
