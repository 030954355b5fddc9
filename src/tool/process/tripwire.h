/*
 * A tripwire stops a traced thread at an address, as a breakpoint does, but the program cannot
 * notice it or die of it.
 *
 * A trap in memory, and a debug register that ptrace has set, both outlast a tracer that is killed.
 * Both raise SIGTRAP, and if the thread blocks that, the kernel throws the program's handler away.
 * A tripwire is a hardware breakpoint from perf_event_open(2) instead. It belongs to our
 * descriptor, so it goes when we do, and no child inherits it. It sends the thread SIGSTOP, which
 * cannot be blocked, and which the tracer takes away again.
 */
#ifndef JITSYM_TOOL_PROCESS_TRIPWIRE_H
#define JITSYM_TOOL_PROCESS_TRIPWIRE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct tripwire {
    uint64_t address;
    uint64_t seen_hits;
    int fd;
};

/* The thread may be running. False with errno, which is ENOSPC if it has no register left. */
bool tripwire_set(struct tripwire *wire, pid_t thread, uint64_t address);
void tripwire_remove(const struct tripwire *wire);

/* It stops the thread no more, but still knows of a hit that nobody has taken. */
void tripwire_switch_off(const struct tripwire *wire);

bool tripwire_has_hit(const struct tripwire *wire);
bool tripwire_take_hit(struct tripwire *wire);

static inline bool is_from_tripwire(const siginfo_t *signal)
{
    return signal->si_signo == SIGSTOP && signal->si_code == POLL_IN;
}

/*
 * If we are killed, a tripwire's last SIGSTOP finds no tracer, and would leave the process stopped.
 * A waker has the kernel send it SIGCONT in that case, once its tripwires have gone.
 */
struct waker {
    int sockets[2];
};

bool waker_set(struct waker *waker, pid_t process);
void waker_remove(const struct waker *waker); /* without a signal */

#endif
