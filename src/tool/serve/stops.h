/* Turns what a thread of the host has met into a stop of a guest CPU. */
#ifndef JITSYM_TOOL_SERVE_STOPS_H
#define JITSYM_TOOL_SERVE_STOPS_H

#include "tool/serve/target.h"

/*
 * The next one that the debugger should hear of, with every thread at rest. Its kind is STOP_NONE
 * if there is none. It is of a CPU that has an action, unless none has.
 */
struct stop stops_take(struct target *target);

/* For one that belongs to no CPU in particular. */
struct stop stops_of_any_cpu(struct target *target, struct stop stop);

/* For a thread with a signal, in a live process or a core. */
struct stop stops_of_signal(struct target *target, struct thread *thread, int number,
                            bool is_reported);

struct stop stops_of_end(const struct target *target);

#endif
