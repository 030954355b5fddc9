/* jitsym debug */
#include "tool/common/tool.h"
#include "tool/serve/gdb_settings.h"
#include "tool/serve/options.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: jitsym debug [GDB-OPTION...] -- EMULATOR [ARGUMENT...]\n"
    "       jitsym debug [GDB-OPTION...] --pid PID | --core FILE\n"
    "\n"
    "Opens gdb-multiarch, or $GDB, on the emulator's guest, as if that were a native program.\n"
    "In gdb, `emulator COMMAND` shows the emulator itself.\n"
    "\n" COMMON_OPTIONS_HELP
    "  --wait-for-run    show no process until gdb's `run`, as an IDE expects\n";

/* Ours, those of gdb's that concern us, and all others of gdb's whose value could look like one. */
#define WITH_VALUE(name, letter)                                                                   \
    {                                                                                              \
        name, required_argument, NULL, letter                                                      \
    }
static const struct option known[] = {{"help", no_argument, NULL, 'h'},
                                      {"args", no_argument, NULL, 'a'},
                                      {"wait-for-run", no_argument, NULL, 'w'},
                                      {"w", no_argument, NULL, 'v'},
                                      WITH_VALUE("pid", 'p'),
                                      WITH_VALUE("p", 'p'),
                                      WITH_VALUE("core", 'c'),
                                      WITH_VALUE("c", 'c'),
                                      WITH_VALUE("guest", 'g'),
                                      WITH_VALUE("interpreter", 'i'),
                                      WITH_VALUE("i", 'i'),
                                      WITH_VALUE("ui", 'i'),
                                      WITH_VALUE("tty", 't'),
                                      WITH_VALUE("eval-command", 'v'),
                                      WITH_VALUE("ex", 'v'),
                                      WITH_VALUE("init-eval-command", 'v'),
                                      WITH_VALUE("iex", 'v'),
                                      WITH_VALUE("early-init-eval-command", 'v'),
                                      WITH_VALUE("eiex", 'v'),
                                      WITH_VALUE("command", 'v'),
                                      WITH_VALUE("x", 'v'),
                                      WITH_VALUE("init-command", 'v'),
                                      WITH_VALUE("ix", 'v'),
                                      WITH_VALUE("early-init-command", 'v'),
                                      WITH_VALUE("eix", 'v'),
                                      WITH_VALUE("directory", 'v'),
                                      WITH_VALUE("d", 'v'),
                                      WITH_VALUE("data-directory", 'v'),
                                      WITH_VALUE("D", 'v'),
                                      WITH_VALUE("cd", 'v'),
                                      WITH_VALUE("se", 'v'),
                                      WITH_VALUE("symbols", 'v'),
                                      WITH_VALUE("s", 'v'),
                                      WITH_VALUE("exec", 'v'),
                                      WITH_VALUE("e", 'v'),
                                      {0}};

/* gdb takes its long options with one dash too. */
static void parse_options(int argc, char **argv, struct server_options *options,
                          word_vector *for_gdb)
{
    opterr = 0;
    for (int first = optind, option;
         (option = getopt_long_only(argc, argv, "-:", known, NULL)) != -1 && option != 'a';
         first = optind) {
        if (option == 'h') {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
        if (option == ':')
            die_of_option(argv, option);
        if (option == 'w') {
            options->waits_for_run = true;
            continue;
        }
        if (option == 'p' || option == 'c' || option == 'g') {
            options_take(options, option, optarg);
            continue;
        }
        if (option == 'i')
            options->forwards_output = strcmp(optarg, "console") != 0 && strcmp(optarg, "tui") != 0;
        /* DAP can only launch, and takes the end of any process for that of its session. */
        options->waits_for_run |= option == 'i' && strcmp(optarg, "dap") == 0;
        if (option == 't')
            options->terminal_path = optarg;
        require_memory(vector_splice(for_gdb, for_gdb->count, 0, argv + first, optind - first));
    }
    options_finish(options, argv[0], argv + optind);
    /* An IDE clears the arguments if it has none to give, as it does not know of the emulator's. */
    options->debugger_has_arguments = !options->forwards_output;
}

/* What the server tells its parent, as texts in this order. */
enum fact {
    FACT_PROGRAM,
    FACT_ADDRESS,
    FACT_SETTINGS,
    FACT_COUNT = FACT_SETTINGS + GDB_SETTING_COUNT
};

static void tell_facts(FILE *parent, const struct target *target, const char *address)
{
    char *facts[FACT_COUNT] = {format_text("%s", target->files.program.file->path),
                               format_text("%s", address)};
    gdb_settings_make(&target->files, facts + FACT_SETTINGS);
    for (size_t i = 0; i < FACT_COUNT; i++) {
        fwrite(facts[i], strlen(facts[i]) + 1, 1, parent);
        free(facts[i]);
    }
}

static void become_server(const struct server_options *options, int parent)
{
    /* An IDE waits for the end of gdb's streams. */
    int nothing = options->forwards_output ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        dup2(nothing, STDOUT_FILENO);
    }
    const struct listener listener = listener_open_private();
    const struct target *target = server_open(options, listener);
    FILE *stream = fdopen(parent, "w");
    require_memory(stream);
    tell_facts(stream, target, listener.address);
    fclose(stream);
    server_run();
}

/* Exits if the server has failed, which has then said why. */
static void start_server(const struct server_options *options, char *facts[FACT_COUNT])
{
    int channel[2];
    if (pipe2(channel, O_CLOEXEC) != 0)
        die(EXIT_FAILURE, "cannot start the server: %s", strerror(errno));
    pid_t server = server_fork();
    close(channel[server ? 1 : 0]);
    if (!server)
        become_server(options, channel[1]);
    FILE *stream = fdopen(channel[0], "r");
    require_memory(stream);
    for (size_t i = 0; i < FACT_COUNT; i++) {
        int status = 0;
        if (getdelim(&facts[i], &(size_t){0}, '\0', stream) > 0)
            continue;
        if (waitpid(server, &status, 0) == server && WIFSIGNALED(status))
            die(EXIT_FAILURE, "the server has been ended by a signal (%s)",
                strsignal(WTERMSIG(status)));
        exit(EXIT_FAILURE);
    }
    fclose(stream);
}

int command_debug(int argc, char **argv)
{
    struct server_options options = {0};
    word_vector command = {0};
    parse_options(argc, argv, &options, &command);
    char *script = find_script("jitsym-debug.py");
    char *facts[FACT_COUNT] = {0};
    start_server(&options, facts);

    const char *gdb = program_from("GDB", "gdb-multiarch");
    /*
     * A breakpoint costs nothing while the guest stands still, and taking all out at each stop
     * does. A `run` lasts until the emulator has reached its guest, and gdb 13 crashes if it loses
     * patience with that.
     */
    const char *const start[] = {gdb,
                                 "-iex",
                                 "set breakpoint pending on",
                                 "-iex",
                                 "set breakpoint always-inserted on",
                                 "-iex",
                                 "set remotetimeout 86400",
                                 "-ix",
                                 script,
                                 "-ex",
                                 format_text("target extended-remote %s", facts[FACT_ADDRESS])};
    require_memory(vector_splice(&command, 0, 0, start, COUNT_OF(start)));
    for (size_t i = FACT_SETTINGS; i < FACT_COUNT; i++)
        require_memory(vector_splice(&command, 1, 0, ((const char *[]){"-iex", facts[i]}), 2));
    append(&command, "--args");
    append(&command, facts[FACT_PROGRAM]);
    for (char **word = options.command; word && *++word;)
        append(&command, *word);
    append(&command, NULL);
    execvp(gdb, (char **)command.items);
    if (errno == ENOENT)
        die(EXIT_NOT_FOUND,
            "%s is not installed, or not on PATH (Debian: apt install gdb-multiarch); "
            "if your gdb knows the guest's architecture, set GDB=gdb",
            gdb);
    die_of_exec(gdb, errno, "gdb-multiarch");
}
