/*
 * A thread that is to stop at its next guest instruction is single-stepped while it is in generated
 * code. Outside it runs at full speed, into a *net* of traps at the places where it can come back:
 * the return address of a helper, and each translation of the PC that the CPU has in memory. A
 * debug register watches that PC, since the dispatcher may change it. So the emulator's own code
 * can be anything. Where the PC is not known, the net covers every block.
 */
#ifndef JITSYM_TOOL_SERVE_NET_H
#define JITSYM_TOOL_SERVE_NET_H

#include "tool/serve/target.h"

/* For a stopped thread, before it runs. `cpu` is the one that it seeks, and may be NULL. */
void net_cast(struct target *target, struct thread *thread, const struct cpu *cpu);

void net_cover_all(struct target *target);

/* For a block that has just come. */
void net_cover_new(struct target *target, const struct translation *block);

/* Has the thread stop whenever the CPU's PC is stored. False if it cannot. */
bool net_watch_pc(struct target *target, struct thread *thread, const struct cpu *cpu);

/* Gives a stopped thread the debugger's watchpoints, and its watch of the PC. */
bool net_set_watches(struct target *target, struct thread *thread);

/* Takes all of it away. Every thread must stand still. */
void net_gather(struct target *target);

#endif
