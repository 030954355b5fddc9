/* Lets the threads that are not held move, each in the way that its runner asks for. */
#ifndef JITSYM_TOOL_SERVE_DRIVE_H
#define JITSYM_TOOL_SERVE_DRIVE_H

#include "tool/serve/target.h"

/*
 * Until the target needs a pause, is interrupted, or has ended. False if it has given up instead,
 * because the CPUs that were to run have gone. Threads may still be running afterwards.
 */
bool drive_until_stop(struct target *target);

/*
 * Stops every thread, and brings each that runs a CPU to the start of a guest instruction, unless
 * it waits in a system call or takes too long. A thread that stood still elsewhere might hold the
 * translator's lock, and its registers could not be changed.
 *
 * A patient call waits a little even for system calls, and for an instruction that is not stale.
 */
void drive_to_rest(struct target *target, bool is_patient);

#endif
