/* jitsym record */
#include "core/settings.h"
#include "tool/child.h"
#include "tool/files.h"
#include "tool/injection.h"
#include "tool/processes.h"
#include "tool/tool.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

static const char usage[] =
    "usage: jitsym record [--by-block] [PERF-OPTIONS] -- PROGRAM [ARGUMENT...]\n"
    "       jitsym record [--by-block] [PERF-OPTIONS] -p PID\n"
    "\n"
    "Switches the jitdump on, runs `perf record` (or $PERF) on the right clock, and names the\n"
    "generated code in perf.data, or in the file that -o gives. Exits with the program's status.\n";

struct request {
    struct injection injection;
    const char *pids;
    int by_block_position; /* in argv; 0: none */
    int program_position;  /* of "--", or the end */
};

static void check_clock(const char *clock)
{
    static const char *const monotonic[] = {"1", "mono", "monotonic", "CLOCK_MONOTONIC"};
    for (size_t i = 0; i < COUNT_OF(monotonic); i++) {
        if (strcasecmp(clock, monotonic[i]) == 0)
            return;
    }
    die(EXIT_USAGE, "record: -k %s is another clock than the jitdump's; leave -k out", clock);
}

/* Looks only for the options that matter here, but must know which of perf's take a value. */
static void read_options(char **argv, struct request *request)
{
    enum {
        BY_BLOCK = 256,
        THREADS
    };
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"pid", required_argument, NULL, 'p'},
                                            {"clockid", required_argument, NULL, 'k'},
                                            {"compression-level", optional_argument, NULL, 'z'},
                                            {"threads", optional_argument, NULL, THREADS},
                                            {"by-block", no_argument, NULL, BY_BLOCK},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    static const char letters[] = "-:o:p:k:z::he:t:r:C:c:F:m:G:u:j:D:I::S::";
    for (int option;
         (option = getopt_long(request->program_position, argv, letters, options, NULL)) != -1;) {
        if (option == 'o')
            request->injection.input = request->injection.output = optarg;
        else if (option == 'p')
            request->pids = optarg;
        else if (option == 'k')
            check_clock(optarg);
        else if (option == BY_BLOCK)
            request->by_block_position = optind - 1;
        else if (option == 'z' || option == THREADS)
            die(EXIT_USAGE,
                "record: compressed and --threads recordings cannot be injected; "
                "leave %s out",
                argv[optind - 1]);
        else if (option == 'h')
            exit(fputs(usage, stdout) < 0);
    }
    if (strcmp(request->injection.output, "-") == 0)
        die(EXIT_USAGE, "record: pipe mode cannot be injected; give -o a file");
}

/* Returns whether perf will see the dump only among the data mappings. */
static bool check_process(const char *pid)
{
    char *path = format_text("/proc/%s/maps", pid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        die(EXIT_FAILURE, "record: cannot inspect process %s: %s", pid,
            strerror(errno == ENOENT ? ESRCH : errno));
    char *line = NULL;
    bool found = false;
    for (size_t size = 0; !found && getline(&line, &size, maps) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        found = pid_of_dump(line);
    }
    if (!found)
        die(EXIT_FAILURE,
            "record: process %s writes no jitdump; start it with JITSYM=jitdump in "
            "its environment, or with `jitsym record -- PROGRAM`",
            pid);
    bool is_data = strstr(line, " r--");
    fclose(maps);
    free(line);
    free(path);
    return is_data;
}

static bool check_processes(const char *list)
{
    char *copy = format_text("%s", list);
    bool any_is_data = false;
    for (char *rest = copy; rest;)
        any_is_data |= check_process(strsep(&rest, ","));
    free(copy);
    return any_is_data;
}

/* The program will report a mistake in JITSYM itself. */
static void ignore_message(void *data, int level, const char *message)
{
    (void)data;
    (void)level;
    (void)message;
}

static bool dump_folder_is_noexec(void)
{
    struct settings settings = {0};
    const struct jitsym_options options = {.struct_size = sizeof options, .log = ignore_message};
    struct statvfs system;
    bool noexec = jitsym__settings_read(&settings, &options) == 0 &&
                  statvfs(settings.dir, &system) == 0 && system.f_flag & ST_NOEXEC;
    jitsym__settings_free(&settings);
    return noexec;
}

static int run_recording(int argc, char **argv, const struct request *request, bool needs_data)
{
    const char *const start[] = {program_from("PERF", "perf"), "record", "-k", "1", "-d"};
    struct buffer command = {0};
    put_bytes(&command, start, sizeof start - (needs_data ? 0 : sizeof *start));
    /* Or perf would write to a pipe whenever its standard output is one. */
    put_pointer(&command, "-o");
    put_pointer(&command, request->injection.output);
    for (int i = 1; i <= argc; i++) {
        if (i != request->by_block_position)
            append(&command, &argv[i], sizeof *argv);
    }
    int status = run_perf((char **)command.data);
    buffer_free(&command);
    return status;
}

/* perf moves an older recording aside, so a new one is another file. */
static bool has_new_recording(const char *path, const struct stat *before)
{
    struct stat now;
    struct cursor contents;
    struct perf_data data = {0};
    bool found = stat(path, &now) == 0 && (now.st_ino != before->st_ino || !before->st_size) &&
                 !map_input(path, &contents) && !open_perf_data(&data, contents);
    free_perf_data(&data);
    return found;
}

int command_record(int argc, char **argv)
{
    struct request request = {.injection = {.input = "perf.data", .output = "perf.data"},
                              .program_position = 1};
    while (request.program_position < argc && argv[1][0] == '-' &&
           strcmp(argv[request.program_position], "--") != 0)
        request.program_position++;
    read_options(argv, &request);
    if (argc == 1 || (argc == 2 && strcmp(argv[1], "--") == 0))
        die(EXIT_USAGE, "record: give a program after --, or -p PID; see `jitsym record --help`");
    request.injection.by_block = request.by_block_position;

    add_to_jitsym_variable("mapped", "jitdump");
    bool needs_data = request.pids ? check_processes(request.pids) : dump_folder_is_noexec();
    struct stat before = {0};
    stat(request.injection.output, &before);
    int status = run_recording(argc, argv, &request, needs_data);
    if (!has_new_recording(request.injection.output, &before))
        die(status ? status : EXIT_FAILURE,
            "perf made no recording; it says why above. If perf is not permitted, run as root, or "
            "allow it with "
            "`sysctl kernel.perf_event_paranoid=2` (in a container: --cap-add PERFMON)");

    int injected = inject(&request.injection);
    /* Ctrl-C is the usual end of a recording of a running process. */
    if (request.pids && status == KILLED_BY_SIGNAL + SIGINT)
        status = EXIT_SUCCESS;
    return status || !request.pids ? status : injected;
}
