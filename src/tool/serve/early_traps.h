/*
 * Where CPUs take turns on one thread, a step can end with its turn, and gdb then hears of a trap
 * at an instruction that will run only after the others have had theirs. If that instruction has a
 * breakpoint, gdb takes it out and asks for this CPU alone, and every hit of the others is lost.
 *
 * So it gets a signal instead. As for any signal that comes before a step, gdb then lets all
 * threads go on, waits for this one to trap at the same place again, and steps it only then.
 */
#ifndef JITSYM_TOOL_SERVE_EARLY_TRAPS_H
#define JITSYM_TOOL_SERVE_EARLY_TRAPS_H

#include "tool/serve/target.h"

/* For a debugger that has given its orders. Returns the CPU that is to get the signal, or NULL. */
struct cpu *early_traps_postpone_step(struct target *target, bool is_gdb);

/* For a CPU that has come to an instruction. Returns what is due at a breakpoint there. */
enum early_trap_state early_traps_arrive(const struct target *target, struct cpu *cpu);

/* gdb has shown its user a stop, and with that has dropped what it was waiting for. */
void early_traps_end_waiting(struct target *target);

#endif
