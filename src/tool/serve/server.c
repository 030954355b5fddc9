#include "tool/serve/server.h"

#include "tool/common/tool.h"
#include "tool/serve/protocol/guest_view.h"
#include "tool/serve/run.h"
#include "tool/serve/start.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    MOST_CANDIDATES = 16,
    IDLE_MS = 100
};

static struct {
    struct target target;
    struct file_store store;
    struct launcher launcher;
    struct guest_view view;
    struct host_view host_view;
    struct listener listener;
    VECTOR(struct connection *) candidates; /* that have sent no packet yet; oldest first */
    int signals;                            /* readable once we are asked to end */
    bool is_in_foreground;                  /* of a terminal, when the user started us */
    bool is_ending;
} server;

static sigset_t ending_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    return signals;
}

pid_t server_fork(void)
{
    if (!host_cpu)
        die(EXIT_FAILURE,
            "guests can be debugged on x86-64 and AArch64 hosts only; `jitsym gdb` works here");
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0)
        die(EXIT_FAILURE, "cannot start the server: %s", strerror(errno));
    if (child)
        return child;
    const sigset_t signals = ending_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    server.signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    server.is_in_foreground = tcgetpgrp(STDIN_FILENO) == getpgrp();
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        exit(EXIT_FAILURE);
    return 0;
}

static void clean_up(void)
{
    struct target *target = &server.target;
    /* Nothing may cut this short. */
    target->interrupter.descriptor = -1;
    target->is_interrupted = false;
    if (target->is_attached)
        start_detach(target);
    start_kill(target);
    terminal_take_back(&server.launcher.terminal);
    listener_close(&server.listener);
    file_store_free(&server.store);
}

static void take_signals(void)
{
    struct signalfd_siginfo signal;
    while (read(server.signals, &signal, sizeof signal) > 0)
        server.is_ending |= signal.ssi_signo != SIGPIPE;
}

/* While the guest runs, the debugger has nothing to say but Ctrl-C. */
static bool wants_stop(void *unused)
{
    struct connection *connection = server.view.connection;
    bool is_interrupted = false;
    struct cursor packet;
    (void)unused;
    take_signals();
    terminal_keep_ctrl_c(&server.launcher.terminal);
    guest_view_forward_output(&server.view);
    if (!connection)
        return server.is_ending;
    connection_receive(connection);
    for (enum message message; (message = connection_next(connection, &packet)) != MESSAGE_NONE;)
        is_interrupted |= message == MESSAGE_INTERRUPT;
    return is_interrupted || server.is_ending || connection->is_closed;
}

static void watch_while_running(int fd)
{
    struct epoll_event event = {.events = EPOLLIN};
    if (fd >= 0 && epoll_ctl(server.target.interrupter.descriptor, EPOLL_CTL_ADD, fd, &event) != 0)
        die(EXIT_FAILURE, "cannot wait for the debugger: %s", strerror(errno));
}

static char *start(const struct server_options *options, struct stop *stop)
{
    struct target *target = &server.target;
    if (options->core)
        return start_from_core(target, options->core, stop);
    if (options->command) {
        launcher_set_command(&server.launcher, options->command);
        return launcher_start(&server.launcher, target, stop);
    }
    char *cause = start_by_attach(target, options->process_id, stop);
    const char *program = cause ? NULL : process_program(target->process);
    if (program)
        launcher_set_command(&server.launcher, (char *[]){(char *)program, NULL});
    return cause;
}

const struct target *server_open(const struct server_options *options, struct listener listener)
{
    struct target *target = &server.target;
    struct terminal *terminal = &server.launcher.terminal;
    server.listener = listener;
    server.host_view = (struct host_view){target, .listener.fd = -1};
    server.view = (struct guest_view){target, &server.launcher, &server.host_view,
                                      .arguments_may_be_empty = options->debugger_has_arguments};
    server.launcher.terminal_path =
        options->terminal_path ? format_text("%s", options->terminal_path) : NULL;
    target_init(target, &server.store, options->program);
    atexit(clean_up);
    terminal_open(terminal, options->forwards_output, server.is_in_foreground);
    target->interrupter = (struct interrupter){epoll_create1(EPOLL_CLOEXEC), wants_stop, NULL};
    watch_while_running(server.signals);
    watch_while_running(terminal->forwarded);
    watch_while_running(terminal->timer);

    struct stop stop;
    char *cause = start(options, &stop);
    if (cause) {
        /* The emulator may have said why it has ended. */
        terminal_drain(terminal);
        if (terminal->output.size)
            fwrite(terminal->output.data, 1, terminal->output.size, stderr);
        die(EXIT_FAILURE, "%s", cause);
    }
    if (options->core && stop.number)
        say("the emulator had got signal %d (%s)%s%s", stop.number, strsignal(stop.number),
            stop.remark ? ". " : "", stop.remark ? stop.remark : "");
    guest_view_begin(&server.view, stop);
    server.view.is_parked = options->command && options->waits_for_run;
    return target;
}

/* A connection that says nothing must not keep the debugger out, so several may wait. */
static void admit_candidate(void)
{
    int fd = listener_accept(&server.listener);
    if (fd < 0)
        return;
    if (server.candidates.count == MOST_CANDIDATES) {
        connection_free(*server.candidates.items);
        vector_remove(&server.candidates, 0);
    }
    append(&server.candidates, connection_new(fd));
}

/* The first that sends a whole packet is the debugger. */
static void hear_candidates(void)
{
    struct cursor packet = {0};
    for (size_t i = server.candidates.count; i-- && !server.view.connection;) {
        struct connection *candidate = server.candidates.items[i];
        enum message message;
        connection_receive(candidate);
        while ((message = connection_next(candidate, &packet)) == MESSAGE_INTERRUPT)
            continue;
        if (message == MESSAGE_PACKET)
            server.view.connection = candidate;
        else if (candidate->is_closed)
            connection_free(candidate);
        else
            continue;
        vector_remove(&server.candidates, i);
    }
    if (!server.view.connection)
        return;
    FOR_EACH (candidate, &server.candidates)
        connection_free(*candidate);
    vector_free(&server.candidates);
    if (server.listener.is_port || server.listener.has_file)
        listener_close(&server.listener);
    watch_while_running(server.view.connection->fd);
    guest_view_answer(&server.view, packet);
}

static void hear_debugger(void)
{
    struct connection *connection = server.view.connection;
    struct cursor packet;
    for (enum message message;
         !server.is_ending && (message = connection_next(connection, &packet)) != MESSAGE_NONE;) {
        /* gdb may send its Ctrl-C between two of its own steps, and still waits for the stop. */
        if (message == MESSAGE_INTERRUPT)
            server.target.is_interrupted = server.target.tracee && !server.view.is_lldb;
        else
            guest_view_answer(&server.view, packet);
    }
    if (!connection->is_closed)
        return;
    server.is_ending |= !server.view.awaits_return || !server.listener.address;
    server.view.awaits_return = false;
    server.view.connection = NULL;
    connection_free(connection);
    breakpoints_clear(&server.target.breakpoints);
    watchpoints_clear(&server.target.watchpoints);
}

static void hear_second_debugger(bool has_new_one)
{
    struct host_view *view = &server.host_view;
    int fd = has_new_one ? listener_accept(&view->listener) : -1;
    struct cursor packet;
    if (view->connection && fd < 0)
        connection_receive(view->connection);
    for (enum message message;
         view->connection &&
         (message = connection_next(view->connection, &packet)) != MESSAGE_NONE;) {
        if (message == MESSAGE_PACKET)
            host_view_answer(view, packet);
    }
    if (view->connection && (fd >= 0 || view->connection->is_closed)) {
        connection_free(view->connection);
        view->connection = NULL;
    }
    if (fd >= 0)
        view->connection = connection_new(fd);
}

enum {
    SOURCE_SIGNALS,
    SOURCE_DEBUGGER,
    SOURCE_LISTENER,
    SOURCE_SECOND_DEBUGGER,
    SOURCE_SECOND_LISTENER,
    SOURCE_OUTPUT,
    SOURCE_CANDIDATES
};

static void serve_once(void)
{
    const struct connection *debugger = server.view.connection;
    const struct connection *second = server.host_view.connection;
    struct pollfd sources[SOURCE_CANDIDATES + MOST_CANDIDATES] = {
        [SOURCE_SIGNALS] = {.fd = server.signals},
        [SOURCE_DEBUGGER] = {.fd = debugger ? debugger->fd : -1},
        [SOURCE_LISTENER] = {.fd = debugger ? -1 : server.listener.fd},
        [SOURCE_SECOND_DEBUGGER] = {.fd = second ? second->fd : -1},
        [SOURCE_SECOND_LISTENER] = {.fd = server.host_view.listener.fd},
        [SOURCE_OUTPUT] = {.fd = server.launcher.terminal.forwarded}};
    size_t count = SOURCE_CANDIDATES;
    FOR_EACH (candidate, &server.candidates)
        sources[count++].fd = (*candidate)->fd;
    for (size_t i = 0; i < count; i++)
        sources[i].events = POLLIN;
    if (poll(sources, count, server.target.tracee && !server.target.is_resting ? IDLE_MS : -1) == 0)
        run_rest(&server.target);

    if (sources[SOURCE_SIGNALS].revents)
        take_signals();
    if (sources[SOURCE_OUTPUT].revents)
        terminal_drain(&server.launcher.terminal);
    if (sources[SOURCE_LISTENER].revents)
        admit_candidate();
    if (sources[SOURCE_SECOND_DEBUGGER].revents || sources[SOURCE_SECOND_LISTENER].revents)
        hear_second_debugger(sources[SOURCE_SECOND_LISTENER].revents);
    if (sources[SOURCE_DEBUGGER].revents)
        connection_receive(server.view.connection);
    if (!debugger)
        hear_candidates();
    if (server.view.connection)
        hear_debugger();
}

void server_run(void)
{
    while (!server.is_ending)
        serve_once();
    exit(EXIT_SUCCESS);
}
