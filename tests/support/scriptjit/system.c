#include "system.h"

#include "jit.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void report(const char *what, int error)
{
    printf("%s: %s\n", what, error ? strerror(error) : "worked");
}

void system_call(void)
{
    report("chdir", chdir(".") ? errno : 0);
}

void system_vfork(void)
{
    pid_t child;
    int error = posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ);
    report("vfork", error ? error : waitpid(child, NULL, 0) == child ? 0 : errno);
}

static volatile sig_atomic_t signal_code;

static void note_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    signal_code = info->si_code;
}

void system_signal(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO},
              NULL);
    raise(SIGUSR1);
    report("signal", signal_code == SI_TKILL ? 0 : EINVAL);
}

void system_exec(char **words)
{
    execv("/proc/self/exe", words);
    err(1, "exec");
}

void system_overflow_in(long number)
{
    enum {
        PAGE = 4096
    };
    char *guard = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard, PAGE, PROT_NONE) != 0)
        err(1, "mmap");
    /* There is room for the return address, but not for the block's own push. */
    __asm__ volatile("mov %0, %%rsp; call *%1" : : "r"(guard + PAGE + 8), "r"(jit_address(number)));
}

static void ignore_tick(int number)
{
    (void)number;
}

void system_start_timer(long microseconds)
{
    const struct timeval period = {0, microseconds};
    signal(SIGALRM, ignore_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}
