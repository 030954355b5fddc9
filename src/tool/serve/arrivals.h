/* What happens when a thread comes to the start of a guest instruction. */
#ifndef JITSYM_TOOL_SERVE_ARRIVALS_H
#define JITSYM_TOOL_SERVE_ARRIVALS_H

#include "tool/serve/target.h"

/* For a thread that a trap or a step has stopped anywhere. Our copy of the blocks must be current.
 */
void arrivals_receive(struct target *target, struct thread *thread);

/*
 * For a CPU that is about to go on from a stop. It may end its step, or meet a breakpoint, before
 * any host code has run. Returns whether its thread has a stop then.
 */
bool arrivals_depart(struct target *target, struct cpu *cpu);

/*
 * gdb takes a breakpoint out to step one CPU past it, and expects the others to stand still. So
 * where they take turns, that step ends in the dispatcher, before the next CPU can pass the
 * breakpoint unseen. Returns whether the thread has such a stop now.
 */
bool arrivals_end_turn(struct target *target, struct thread *thread);

/* For a thread that takes up another CPU while new ones are locked. That ends a turn as well. */
void arrivals_of_new_cpu(struct target *target, struct thread *thread);

#endif
