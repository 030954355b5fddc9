/* jitsym serve */
#include "tool/common/tool.h"
#include "tool/serve/for_gdb.h"
#include "tool/serve/options.h"

#include <getopt.h>
#include <stdio.h>
#include <sys/wait.h>

static const char usage[] =
    "usage: jitsym serve --listen PATH|PORT -- EMULATOR [ARGUMENT...]\n"
    "       jitsym serve --listen PATH|PORT --pid PID | --core FILE\n"
    "\n"
    "Offers the emulator's guest to one debugger of this user, by gdb's remote protocol.\n"
    "\n"
    "  --listen PATH     at a Unix socket\n"
    "  --listen PORT     on a port of 127.0.0.1; 0 takes any that is free\n" COMMON_OPTIONS_HELP;

/* Passes a request to end on to the server, and waits until that has cleaned up. */
static int await_server(pid_t server, const sigset_t *signals, const char *where)
{
    int status;
    while (waitpid(server, &status, WNOHANG) == 0) {
        if (sigwaitinfo(signals, NULL) != SIGCHLD)
            kill(server, SIGTERM);
    }
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    listener_remove_abandoned(where);
    die(EXIT_FAILURE, "the server has been ended by a signal (%s)", strsignal(WTERMSIG(status)));
}

static int serve(const struct server_options *options, const char *where)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    pid_t server = server_fork();
    if (server)
        return await_server(server, &signals, where);
    const struct listener listener = listener_open(where);
    const struct target *target = server_open(options, listener);
    say("serving %s at %s", target->files.program.file->path, listener.address);
    server_run();
}

int command_serve(int argc, char **argv)
{
    static const struct option known[] = {{"listen", required_argument, NULL, 'l'},
                                          {"pid", required_argument, NULL, 'p'},
                                          {"core", required_argument, NULL, 'c'},
                                          {"guest", required_argument, NULL, 'g'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"for-gdb", no_argument, NULL, 'f'},
                                          {0}};
    struct server_options options = {0};
    const char *where = NULL;
    bool is_for_gdb = false;
    for (int option; (option = getopt_long(argc, argv, "+:p:c:h", known, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        if (option == '?' || option == ':')
            die_of_option(argv, option);
        if (option == 'l')
            where = optarg;
        else if (option == 'f')
            is_for_gdb = true;
        else
            options_take(&options, option, optarg);
    }
    if (is_for_gdb)
        for_gdb_run(argv + optind);
    options_finish(&options, argv[0], argv + optind);
    if (!where)
        die(EXIT_USAGE, "serve: say where to --listen; see `jitsym serve --help`");
    return serve(&options, where);
}
