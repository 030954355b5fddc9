#include "util/gate.h"

#include "util/locks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SPINS_BEFORE_SLEEP = 2000,
    SLEEP_NANOSECONDS = 100000,
    MOST_SLEEPS = 5000
};

/* The thread that has shut the gate, or 0. A child that was forked in mid-change finds it shut. */
static _Atomic uintptr_t writing_thread;

/* Unlike nanosleep(), this is no cancellation point. */
static void wait_a_little(int attempt)
{
    const struct {
        long seconds, nanoseconds;
    } pause = {0, SLEEP_NANOSECONDS};
    if (attempt > SPINS_BEFORE_SLEEP)
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, NULL);
}

void jitsym__gate_shut(void)
{
    writing_thread = (uintptr_t)pthread_self();
    for (int attempt = 0; *jitsym__locks_reader_count(); attempt += attempt <= SPINS_BEFORE_SLEEP)
        wait_a_little(attempt);
}

void jitsym__gate_open(void)
{
    atomic_store_explicit(&writing_thread, 0, memory_order_release);
}

bool jitsym__gate_enter(void)
{
    for (int attempt = 0; attempt < SPINS_BEFORE_SLEEP + MOST_SLEEPS; attempt++) {
        if (!writing_thread) {
            ++*jitsym__locks_reader_count();
            if (!writing_thread)
                return true;
            jitsym__gate_leave();
        }
        if (writing_thread == (uintptr_t)pthread_self())
            return false;
        wait_a_little(attempt);
    }
    return false;
}

void jitsym__gate_leave(void)
{
    --*jitsym__locks_reader_count();
}
