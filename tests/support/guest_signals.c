/*
 * Gives rvjit's guests signal handlers, with the call chain kept as the manual says. The linker
 * puts this between rvjit and its system calls. guests/riscv_switches.c has the other side.
 */
#include "../../examples/rvjit/chain.h"
#include "../../examples/rvjit/symbols.h"

#include <string.h>

enum {
    DELIVER = 1000, /* a0: the handler; a1: its stack pointer; a2: where it returns to */
    RESUME = 1001,
    INTERRUPTED = 1
};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __real_syscalls_run(struct machine *machine);
int __wrap_syscalls_run(struct machine *machine);

static void interrupt_chain(struct chain *chain, uint32_t sp, uint64_t pc)
{
    uint32_t place = sp * 4 & -32;
    if ((uintptr_t)chain->table + place - (uintptr_t)chain->head <
        (chain->stack ? UINT32_MAX : 4096))
        place = (uintptr_t)chain->head - (uintptr_t)chain->table - 32;
    struct chain_node *node = (void *)(chain->table + place);
    *node = (struct chain_node){
        {chain->head, symbols_call_token(pc)}, sp, INTERRUPTED, chain->head->return_pc, false};
    chain->head = node;
}

int __wrap_syscalls_run(struct machine *machine)
{
    static uint64_t registers[REG_COUNT], pc;
    if (machine->x[REG_A7] == DELIVER) {
        memcpy(registers, machine->x, sizeof registers);
        pc = machine->pc + 4;
        interrupt_chain(&machine->chain, machine->x[REG_SP], machine->pc);
        machine->pc = machine->x[REG_A0];
        machine->x[REG_SP] = machine->x[REG_A0 + 1];
        machine->x[REG_RA] = machine->x[REG_A0 + 2];
    } else if (machine->x[REG_A7] == RESUME) {
        memcpy(machine->x, registers, sizeof registers);
        machine->pc = pc;
        machine->chain.head = chain_return(&machine->chain, machine->x[REG_SP], INTERRUPTED);
    } else {
        return __real_syscalls_run(machine);
    }
    return -1;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
