/*
 * libdw's line reader needs over 160 KB of stack, and the C++ demangler more the longer a name is.
 * An emulator's threads and coroutines may have far less.
 */
#ifndef JITSYM_UTIL_LARGE_STACK_H
#define JITSYM_UTIL_LARGE_STACK_H

/*
 * Runs the work on this thread, but on a stack of our own, and returns its result or -ENOMEM. The
 * work must not call the program's callbacks. Signals wait until it is done, except for faults.
 */
int jitsym__large_stack_run(int (*work)(void *data), void *data);

#endif
