#include "tool/child.h"

#include "tool/tool.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile pid_t child;

/* The terminal's Ctrl-C has reached the whole group already. perf ends well on both of these. */
static void pass_on(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (child > 0 && (info->si_code != SI_KERNEL || number == SIGHUP))
        kill(child, number == SIGINT ? SIGINT : SIGTERM);
}

int run_perf(char **command)
{
    static const int passed[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaction(passed[i], &action, NULL);

    pid_t pid;
    int error = posix_spawnp(&pid, command[0], NULL, NULL, command, environ);
    if (error)
        die_of_exec(command[0], error, "linux-perf");
    child = pid;
    int status = 0;
    waitpid(pid, &status, 0);
    child = 0;
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        signal(passed[i], SIG_DFL);
    return WIFSIGNALED(status) ? KILLED_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}
