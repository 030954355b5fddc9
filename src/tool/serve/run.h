/* The guest's run control: what the debugger's `continue` and `step` do. */
#ifndef JITSYM_TOOL_SERVE_RUN_H
#define JITSYM_TOOL_SERVE_RUN_H

#include "tool/serve/target.h"

/* Carries out the CPUs' actions, up to the next stop. `selected` is the debugger's, or NULL. */
struct stop run_resume(struct target *target, struct cpu *selected);

/*
 * Runs a program that has no guest yet to the first instruction of one: that is STOP_NEW_PROGRAM.
 * Otherwise it has ended, was interrupted, or has left a failure in the target.
 */
struct stop run_to_first_instruction(struct target *target);

/* Makes the debugger's changes and its decisions on signals take effect, before a detach. */
void run_finish_changes(struct target *target);

/* While the debugger is idle, takes all out of the process that would harm it if we were killed. */
void run_rest(struct target *target);

/* At a stop. False if another program has replaced ours. */
bool run_update_files(struct target *target);

#endif
