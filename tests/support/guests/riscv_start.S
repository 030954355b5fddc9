/* Runs main() on a stack of its own, so that its addresses are the same under each emulator. */
#define STACK_SIZE 0x40000
#define SYS_EXIT 93

        .text
        .globl  _start
        .type   _start, @function
_start:
        .cfi_startproc
        .cfi_undefined ra
        lla     sp, stack + STACK_SIZE
        call    main
        li      a7, SYS_EXIT
        ecall
        .cfi_endproc
        .size   _start, . - _start

        .local  stack
        .comm   stack, STACK_SIZE, 16
