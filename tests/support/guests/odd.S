# The guest of oddjit. It calls `tick` as often as it is told, and keeps a count of its own.
    .option norvc
    .option norelax
    .text
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined ra
    addi s0, a0, 0
    beq s0, zero, spin
again:
    jal TICK
    addi a7, zero, 1 # between rounds
    ecall
    addi s0, s0, -1
    bne s0, zero, again
last:
    ld a0, 0(tp)
    addi a7, zero, 2 # print and exit
    ecall
spin:
    addi s1, s1, 1
    jal zero, spin
    .cfi_endproc
    .size _start, . - _start

    .type TICK, @function
TICK:
    .cfi_startproc
    ld t0, 0(tp)
add_one:
    addi t0, t0, 1
store:
    sd t0, 0(tp)
    jalr zero, 0(ra)
    .cfi_endproc
    .size TICK, . - TICK

    .type twice, @function
twice:
    .cfi_startproc
    add a0, a0, a0
    jalr zero, 0(ra)
    .cfi_endproc
    .size twice, . - twice
