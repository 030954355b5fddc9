/* Makes what the debugger has done to a stopped CPU take effect, just before that goes on. */
#ifndef JITSYM_TOOL_SERVE_CHANGES_H
#define JITSYM_TOOL_SERVE_CHANGES_H

#include "tool/serve/target.h"

/* Gives the guest the CPU's `signal`, or withholds the one that it has stopped with. */
void changes_decide_signal(struct target *target, struct cpu *cpu);

/* For a CPU whose position `is_changed`. */
void changes_send_to_dispatcher(struct target *target, struct cpu *cpu);

/* Does nothing unless the debugger may have called a function. */
void changes_watch_for_return(struct target *target, struct cpu *cpu);

#endif
