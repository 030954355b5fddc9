/* Calling a function on another stack. */
#ifndef JITSYM_UTIL_STACK_SWITCH_H
#define JITSYM_UTIL_STACK_SWITCH_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * The signals are blocked meanwhile. A little of the stack's upper end holds the way back, since
 * the caller's own may have no room for it. False if the function was not called.
 */
bool jitsym__stack_switch_call(void (*function)(void), char *stack, size_t size,
                               const sigset_t *blocked);

#endif
