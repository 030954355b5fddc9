/* Making child processes, and waiting for them. */
#ifndef JITSYM_TESTS_CHILDREN_H
#define JITSYM_TESTS_CHILDREN_H

#include "support.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* A copy of the process for which no fork handler runs. */
static inline pid_t raw_clone(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

static inline void wait_for(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

#endif
