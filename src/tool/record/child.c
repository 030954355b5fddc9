#include "tool/record/child.h"

#include "tool/common/tool.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile pid_t child;

/* The terminal's Ctrl-C has reached the whole group already. perf ends well on SIGTERM too. */
static void pass_on(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    if (child > 0 && (info->si_code != SI_KERNEL || number == SIGHUP))
        kill(child, number == SIGHUP ? SIGTERM : number);
    errno = saved_errno;
}

/*
 * perf record handles the first two even if they were ignored, as they are in a script's background
 * job, which `kill -INT` must still end. Any other signal that is ignored stays so, down to the
 * program.
 */
static const int passed[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR2};

static void handle_signals(struct sigaction *before, sigset_t *handled)
{
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(handled);
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        sigaction(passed[i], NULL, &before[i]);
        if (before[i].sa_handler == SIG_IGN && passed[i] != SIGINT && passed[i] != SIGTERM)
            continue;
        sigaction(passed[i], &action, NULL);
        sigaddset(handled, passed[i]);
    }
    /* While this one is ignored, no child's status can be had. */
    signal(SIGCHLD, SIG_DFL);
}

/* Signals wait until there is a child to pass them to. */
static int spawn(char **command, const sigset_t *handled)
{
    sigset_t mask;
    posix_spawnattr_t attributes;
    sigprocmask(SIG_BLOCK, handled, &mask);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &mask);
    pid_t pid = 0;
    int error = posix_spawnp(&pid, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    child = pid;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return error;
}

int run_perf(char **command)
{
    struct sigaction before[COUNT_OF(passed)];
    sigset_t handled;
    handle_signals(before, &handled);
    int error = spawn(command, &handled);
    if (error)
        die_of_exec(command[0], error, "linux-perf");
    int status;
    if (waitpid(child, &status, 0) < 0)
        die(EXIT_FAILURE, "cannot wait for %s: %s", command[0], strerror(errno));
    child = 0;
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaction(passed[i], &before[i], NULL);
    return WIFSIGNALED(status) ? KILLED_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}
