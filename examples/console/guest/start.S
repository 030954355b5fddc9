/* A guest has a stack of its own, so that its addresses are the same under qemu-mips. */
#define STACK_SIZE 0x40000
#define ARGUMENT_AREA 16 /* a callee may store its four register arguments there */

        .section .text.start, "ax"
        .globl  __start
        .ent    __start
__start:
        .cfi_startproc
        .cfi_undefined $ra
        move    $a0, $sp
        la      $sp, stack + STACK_SIZE - ARGUMENT_AREA
        jal     run_main
        .cfi_endproc
        .end    __start

        .local  stack
        .comm   stack, STACK_SIZE, 8
