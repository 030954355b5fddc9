/* Calling a function on another stack. */
#ifndef JITSYM_UTIL_STACK_SWITCH_H
#define JITSYM_UTIL_STACK_SWITCH_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * The signals are blocked meanwhile. The stack's end must be aligned to 16 bytes. False if the
 * function was not called.
 */
bool jitsym__stack_switch_call(void (*function)(void), char *stack, size_t size,
                               const sigset_t *blocked);

#endif
