/*
 * Lets a signal handler read the block indexes, which it cannot lock. Readers go in side by side,
 * and whoever holds LOCK_OUTPUTS shuts them out for the moment of a change.
 */
#ifndef JITSYM_UTIL_GATE_H
#define JITSYM_UTIL_GATE_H

#include <stdbool.h>

/* Waits for the readers to leave. */
void jitsym__gate_shut(void);
void jitsym__gate_open(void);

/*
 * Async-signal-safe. False if this thread has shut the gate, or it stays shut for too long. Block
 * signals first, since a reader that never leaves would stop every change.
 */
bool jitsym__gate_enter(void);
void jitsym__gate_leave(void);

#endif
