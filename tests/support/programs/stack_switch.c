/* Runs the stack switch alone, which needs no build of the library for each host. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

#include "util/stack_switch.c" /* NOLINT(bugprone-suspicious-include) */

static _Alignas(16) char stack[1 << 16];
static bool was_on_stack, was_blocked;

static bool is_blocked(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    return sigismember(&blocked, SIGUSR1) == 1;
}

static void look_around(void)
{
    volatile char local;
    was_on_stack = (uintptr_t)&local - (uintptr_t)stack < sizeof stack;
    was_blocked = is_blocked();
}

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    bool was_called = jitsym__stack_switch_call(look_around, stack, sizeof stack, &all);
    printf("called %d, on the other stack %d, blocked inside %d, blocked after %d\n", was_called,
           was_on_stack, was_blocked, is_blocked());
    return 0;
}
