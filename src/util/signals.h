#ifndef JITSYM_UTIL_SIGNALS_H
#define JITSYM_UTIL_SIGNALS_H

#include "util/buffer.h"

#include <signal.h>

/* The signals that can be made to wait. A fault that is blocked ends the process. */
static inline void signals_fill_but_faults(sigset_t *signals)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigfillset(signals);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(signals, faults[i]);
}

#endif
