/*
 * libdw's line reader needs over 160 KB of stack, and the C++ demangler more the longer a name is.
 * An emulator's threads and coroutines may have far less.
 */
#ifndef JITSYM_UTIL_LARGE_STACK_H
#define JITSYM_UTIL_LARGE_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Runs the work on this thread, but on a stack of our own, and returns its result or -ENOMEM. The
 * work must not call the program's callbacks. Signals wait until it is done, except for faults.
 */
int jitsym__large_stack_run(int (*work)(void *data), void *data);

/* stack_switch.c: calling a function on another stack. */

/*
 * The signals are blocked meanwhile. The stack's end must be aligned to 16 bytes. False if the
 * function was not called.
 */
bool jitsym__stack_switch_call(void (*function)(void), char *stack, size_t size,
                               const sigset_t *blocked);

#endif
