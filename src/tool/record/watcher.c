#include "tool/record/watcher.h"

#include "tool/record/gdb_hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * On the channel, the launcher sends its PID, and the watcher a byte once it has attached. The
 * watcher leaves when the command shuts the channel, or when the last process with it has gone.
 */

static bool await_attachment(int channel)
{
    char byte;
    return read(channel, &byte, 1) == 1;
}

static struct member *attach(struct family *family, pid_t id)
{
    char *cause;
    struct member *member = family_attach(family, id, &cause);
    if (!member) {
        family_leave(family);
        die(EXIT_FAILURE, "record: %s", cause);
    }
    return member;
}

static void attach_to_targets(struct family *family, const char *targets)
{
    char *copy = format_text("%s", targets);
    for (char *rest = copy; rest;)
        read_listed_objects(attach(family, (pid_t)strtol(strsep(&rest, ","), NULL, 10)));
    free(copy);
}

static void prepare_to_watch(void)
{
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR2, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    setsid();
    /* Each hook takes a descriptor for each thread. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void watch(int channel, const char *targets, const struct dump_place *place)
{
    prepare_to_watch();
    struct family family = family_with_gdb_hooks(place);
    pid_t launcher;
    if (targets)
        attach_to_targets(&family, targets);
    else if (read(channel, &launcher, sizeof launcher) == sizeof launcher)
        attach(&family, launcher);
    else
        return; /* perf has started no program */
    send(channel, "", 1, 0);
    family_follow(&family, channel);
    family_leave(&family);
    explain_missing_objects();
}

static void write_launcher(struct watcher *watcher)
{
    watcher->launcher[0] = realpath("/proc/self/exe", NULL);
    if (!watcher->launcher[0] || fcntl(watcher->channel, F_SETFD, 0) != 0)
        die(EXIT_FAILURE, "record: cannot find this command's own file: %s", strerror(errno));
    watcher->launcher[1] = format_text("record");
    watcher->launcher[2] =
        format_text("--" MEET_WATCHER_OPTION "=%d,%d", watcher->pid, watcher->channel);
    watcher->launcher[3] = format_text("--");
}

struct watcher start_watcher(const char *targets, const struct settings *settings)
{
    char *obstacle = family_find_obstacle();
    if (obstacle)
        die(EXIT_FAILURE, "record: --gdb-objects: %s", obstacle);
    int ends[2];
    struct watcher watcher = {.dump_list = memfd_create("jitsym-dumps", MFD_CLOEXEC)};
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, no child's status can be had */
    if (watcher.dump_list < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (watcher.pid = fork()) < 0)
        die(EXIT_FAILURE, "record: cannot start a process to watch the program: %s",
            strerror(errno));
    close(ends[watcher.pid ? 1 : 0]);
    if (!watcher.pid) {
        watch(ends[1], targets,
              &(struct dump_place){settings->dir, settings->max_file_size, watcher.dump_list});
        _exit(EXIT_SUCCESS);
    }
    watcher.channel = ends[0];
    if (!targets)
        write_launcher(&watcher);
    else if (!await_attachment(watcher.channel))
        exit(EXIT_FAILURE); /* the watcher has said why */
    return watcher;
}

void meet_watcher(const char *argument, char **program)
{
    pid_t watcher;
    int channel;
    if (sscanf(argument, "%d,%d", &watcher, &channel) != 2 || !*program)
        die(EXIT_USAGE, "record: --" MEET_WATCHER_OPTION " is for the command's own use");
    /* Under Yama, only an ancestor may trace without this. */
    prctl(PR_SET_PTRACER, watcher);
    const pid_t self = getpid();
    if (send(channel, &self, sizeof self, MSG_NOSIGNAL) < 0 || !await_attachment(channel))
        die(EXIT_CANNOT_RUN, "record: %s was not run, since --gdb-objects cannot watch it",
            *program);
    prctl(PR_SET_PTRACER, 0);
    close(channel);
    execvp(*program, program);
    die(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "record: cannot run %s: %s", *program,
        strerror(errno));
}

static void read_dump_list(int fd, word_vector *dumps)
{
    FILE *list = fdopen(fd, "r");
    require_memory(list && fseek(list, 0, SEEK_SET) == 0);
    char *path = NULL;
    for (size_t room = 0; getdelim(&path, &room, '\0', list) > 0;)
        append(dumps, format_text("%s", path));
    free(path);
    fclose(list);
}

void end_watcher(struct watcher *watcher, word_vector *dumps)
{
    int status;
    shutdown(watcher->channel, SHUT_RDWR);
    close(watcher->channel);
    if (waitpid(watcher->pid, &status, 0) > 0 && WIFSIGNALED(status))
        say("record: the process that watched gdb's JIT hook has ended early (%s); from then on, "
            "names are missing or out of date",
            strsignal(WTERMSIG(status)));
    read_dump_list(watcher->dump_list, dumps);
    for (char **word = watcher->launcher; *word; word++)
        free(*word);
}
