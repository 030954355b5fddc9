/* How a process comes under ptrace, and how it leaves. */
#include "tool/process/tracee.h"

#include "tool/common/tool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRACED_EVENTS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                    PTRACE_O_TRACEVFORKDONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT |
                    PTRACE_O_TRACESYSGOOD
};

/* What a child that cannot run the program tells its parent. */
struct failure {
    bool is_of_folder;
    int error;
};

static void become_program(const struct launch *launch, int channel)
{
    sigset_t none;
    sigemptyset(&none);
    char go;
    if (read(channel, &go, 1) != 1)
        _exit(EXIT_CANNOT_RUN);
    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(launch->streams[fd], fd);
    if (!launch->has_random_addresses)
        personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    struct failure failure = {.is_of_folder = launch->folder && chdir(launch->folder) != 0};
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!failure.is_of_folder)
        execvpe(launch->words[0], launch->words, launch->environment);
    failure.error = errno;
    _exit(write(channel, &failure, sizeof failure) < 0 ? EXIT_FAILURE : EXIT_CANNOT_RUN);
}

static char *explain_refusal(pid_t id, int error)
{
    if (error == ESRCH)
        return format_text("there is no process %d", id);
    return format_text("cannot trace process %d: %s; it must be yours and under no other "
                       "debugger, /proc/sys/kernel/yama/ptrace_scope may have to be 0, and a "
                       "container needs CAP_SYS_PTRACE",
                       id, strerror(error));
}

static char *run_to_exec(struct tracee *tracee, const struct launch *launch, int channel)
{
    pid_t id = tracee->process.id;
    if (ptrace(PTRACE_SEIZE, id, 0, TRACED_EVENTS | PTRACE_O_EXITKILL) != 0)
        return explain_refusal(id, errno);
    struct traced_thread *thread = tracee_add_thread(tracee, id);
    bool is_alive = send(channel, "", 1, MSG_NOSIGNAL) == 1;
    while (is_alive && thread->event != EVENT_EXEC)
        is_alive = tracee_run_alone(tracee, thread, MOTION_CONTINUE);
    if (is_alive)
        return NULL;
    struct failure failure = {.error = ECHILD};
    recv(channel, &failure, sizeof failure, 0);
    return format_text(failure.is_of_folder ? "cannot enter %s: %s" : "cannot run %s: %s",
                       failure.is_of_folder ? launch->folder : launch->words[0],
                       strerror(failure.error));
}

struct tracee *tracee_launch(const struct launch *launch, char **cause)
{
    tracee_descriptor();
    int channel[2];
    pid_t id = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 ? fork() : -1;
    if (id < 0) {
        *cause = format_text("cannot start %s: %s", launch->words[0], strerror(errno));
        return NULL;
    }
    close(channel[id ? 1 : 0]);
    if (!id)
        become_program(launch, channel[1]);
    struct tracee *tracee = tracee_new(id);
    *cause = run_to_exec(tracee, launch, channel[0]);
    close(channel[0]);
    if (!*cause)
        return tracee;
    tracee_kill(tracee);
    tracee_free(tracee);
    return NULL;
}

/* Returns the last error. Threads that start from now on are traced from their birth. */
static int seize_new_threads(struct tracee *tracee)
{
    char *path = format_text("/proc/%d/task", tracee->process.id);
    DIR *tasks = opendir(path);
    free(path);
    if (!tasks)
        return ESRCH;
    int error = 0;
    for (const struct dirent *task; (task = readdir(tasks));) {
        pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        if (!id || process_thread(&tracee->process, id))
            continue;
        if (ptrace(PTRACE_SEIZE, id, 0, TRACED_EVENTS) == 0)
            tracee_add_thread(tracee, id);
        else
            error = errno;
    }
    closedir(tasks);
    return error;
}

struct tracee *tracee_seize(pid_t id, char **cause)
{
    tracee_descriptor();
    struct tracee *tracee = tracee_new(id);
    int error;
    size_t count;
    do {
        count = tracee->process.threads.count;
        error = seize_new_threads(tracee);
    } while (tracee->process.threads.count != count);
    if (count)
        return tracee;
    *cause = explain_refusal(id, error ? error : ESRCH);
    tracee_free(tracee);
    return NULL;
}

struct tracee *tracee_attach(pid_t id, char **cause)
{
    struct tracee *tracee = tracee_seize(id, cause);
    if (!tracee)
        return NULL;
    tracee_stop_all(tracee);
    if (tracee->process.threads.count) {
        tracee_open_memory(tracee);
        return tracee;
    }
    *cause = explain_refusal(id, ESRCH);
    tracee_free(tracee);
    return NULL;
}

void tracee_release_child(pid_t child)
{
    ptrace(PTRACE_DETACH, child, 0, 0);
}

void tracee_kill(struct tracee *tracee)
{
    if (tracee->has_ended)
        return;
    kill(tracee->process.id, SIGKILL);
    int status;
    for (pid_t id; !tracee->has_ended && (id = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status))
            ptrace(status >> 16 == PTRACE_EVENT_EXIT ? PTRACE_CONT : PTRACE_DETACH, id, 0, 0);
        tracee->has_ended = id == tracee->process.id && !WIFSTOPPED(status);
        tracee->status = status;
    }
}

void tracee_free(struct tracee *tracee)
{
    vector_free(&tracee->stale_code);
    FOR_EACH (thread, &tracee->process.threads)
        append(&tracee->ended_threads, *thread);
    tracee_free_ended_threads(tracee);
    process_free(&tracee->process);
    vector_free(&tracee->early_children);
    if (tracee->memory >= 0)
        close(tracee->memory);
    free(tracee);
}
