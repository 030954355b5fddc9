/* What the library tells the server, by a trap of its own. See output/server_notices.h. */
#ifndef JITSYM_TOOL_SERVE_NOTICES_H
#define JITSYM_TOOL_SERVE_NOTICES_H

#include "tool/serve/target.h"

/* For a thread with EVENT_TRAP. */
bool notices_is_one(struct target *target, const struct thread *thread);

/* Whether every other thread must stand still for the answer. */
bool notices_needs_halt(struct target *target, const struct thread *thread);

/* The thread can then go on, unless it has been given a stop. */
void notices_answer(struct target *target, struct thread *thread);

/* For a thread that has reported a signal: the one that the guest is to get, or 0. */
void notices_decide_signal(struct target *target, struct thread *thread, int number);

/* Before a detach: takes each thread that is about to give one past its trap. */
void notices_cancel(struct target *target);

/* Reads the contexts anew, and forgets the traps of those that have gone. */
void notices_read_contexts(struct target *target);

/* Whether some context has a machine. If not, this is the target's failure. */
bool notices_require_machine(struct target *target);

/* Whether a signal is what an emulator reports for a jump to where there is no code. */
static inline bool is_signal_of_fetch(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL;
}

#endif
