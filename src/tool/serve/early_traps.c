#include "tool/serve/early_traps.h"

struct cpu *early_traps_postpone_step(struct target *target, bool is_gdb)
{
    FOR_EACH (each, &target->cpus) {
        struct cpu *cpu = *each;
        struct early_trap *trap = &cpu->early_trap;
        if (trap->state != EARLY_TRAP_TOLD || cpu_is_locked(cpu) ||
            breakpoints_find(&target->breakpoints, trap->pc))
            continue;
        bool must_wait =
            is_gdb && cpu->position.pc == trap->pc && cpus_has_locked_sibling(&target->cpus, cpu);
        trap->state = must_wait ? EARLY_TRAP_AWAITED : EARLY_TRAP_NONE;
        if (must_wait)
            return cpu;
    }
    return NULL;
}

enum early_trap_state early_traps_arrive(const struct target *target, struct cpu *cpu)
{
    const struct early_trap trap = cpu->early_trap;
    cpu->early_trap.state = EARLY_TRAP_NONE;
    bool is_there = trap.state != EARLY_TRAP_NONE && trap.pc == cpu->position.pc &&
                    !cpu_is_locked(cpu) && breakpoints_find(&target->breakpoints, trap.pc);
    return is_there ? trap.state : EARLY_TRAP_NONE;
}

void early_traps_end_waiting(struct target *target)
{
    FOR_EACH (cpu, &target->cpus) {
        if ((*cpu)->early_trap.state == EARLY_TRAP_AWAITED)
            (*cpu)->early_trap.state = EARLY_TRAP_TOLD;
    }
}
