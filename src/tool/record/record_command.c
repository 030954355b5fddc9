/* jitsym record */
#include "api/setup.h"
#include "perf/jitdump/spool.h"
#include "tool/common/safe_files.h"
#include "tool/common/tool.h"
#include "tool/inject/added_mappings.h"
#include "tool/inject/injection.h"
#include "tool/inject/processes.h"
#include "tool/record/child.h"
#include "tool/record/record_options.h"
#include "tool/record/watcher.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char usage[] =
    "usage: jitsym record [OPTIONS] [PERF-OPTIONS] [--] PROGRAM [ARGUMENT...]\n"
    "       jitsym record [OPTIONS] [PERF-OPTIONS] -p PID\n"
    "\n"
    "Switches the jitdump on, runs `perf record` (or $PERF) on the right clock, and names the\n"
    "generated code in perf.data, or in the file that -o gives. Exits with the program's status.\n"
    "\n"
    "  -g                record the guest's callers too\n"
    "  --gdb-objects     name the code of a JIT that talks only to gdb, such as LLVM's\n"
    "  --by-block, --by-module, --symbols FILE   as for `jitsym inject`\n";

static void switch_jitdump_on(const struct record_options *options)
{
    if (options->defers_chains)
        say("record: there will be no guest callers, since the kernel ends a deferred call chain "
            "where it leaves the stack; drop \"defer\" to get them");
    bool wants_stacks = options->wants_chains && !options->defers_chains;
    add_to_jitsym_variable(wants_stacks ? "no-inherit,no-unwinding,report,stacks"
                                        : "no-inherit,no-unwinding,report",
                           /* Else each of the library's blocks would stop the program. */
                           options->injection.has_gdb_objects ? "jitdump,no-gdb" : "jitdump");
}

/* Returns its descriptor. Without a spool, the program writes each block at once. */
static int offer_spool(void)
{
    const char *words = getenv("JITSYM");
    int fd = words && strcasestr(words, "no-mapped") ? -1 : jitsym__spool_create();
    char *path = format_text("/proc/%d/fd/%d", getpid(), fd);
    require_memory((fd < 0 ? unsetenv(SPOOL_VARIABLE) : setenv(SPOOL_VARIABLE, path, 1)) == 0);
    free(path);
    return fd;
}

static void report_incomplete_dump(const char *path, int error)
{
    say("record: %s lacks its last blocks: %s", path, jitsym__held_file_error(error));
}

/* Returns whether perf will see the dump only among the data mappings. */
static bool check_process(const char *pid, bool needs_dump)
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
    if (!found && needs_dump)
        die(EXIT_FAILURE,
            "record: process %s writes no jitdump; start it with JITSYM=jitdump in "
            "its environment, or with `jitsym record -- PROGRAM`. If its JIT talks only to gdb, "
            "add --gdb-objects",
            pid);
    bool is_data = found && strstr(line, " r--");
    fclose(maps);
    free(line);
    free(path);
    return is_data;
}

static bool check_processes(const char *list, bool need_dumps)
{
    char *copy = format_text("%s", list);
    bool any_is_data = false;
    for (char *rest = copy; rest;)
        any_is_data |= check_process(strsep(&rest, ","), need_dumps);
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

/* Those that the program will have, unless it gives its own. */
static void read_settings(struct settings *settings)
{
    const struct jitsym_options options = {.struct_size = sizeof options, .log = ignore_message};
    const struct jitsym_machine *machine;
    require_memory(jitsym__setup_read_settings(settings, &options, &machine) == 0);
}

static int run_recording(const struct record_options *options, bool needs_data,
                         char *const *launcher)
{
    /* Without -T, --per-thread leaves the samples' times out. Without -o, a pipe gets the data. */
    const char *const start[] = {
        program_from("PERF", "perf"), "record", "-k", "1", "-T", "-o", options->output};
    word_vector command = {0};
    require_memory(vector_splice(&command, 0, 0, start, COUNT_OF(start)));
    if (needs_data)
        append(&command, "-d");
    FOR_EACH (word, &options->for_perf)
        append(&command, *word);
    if (*options->program)
        append(&command, "--");
    for (char *const *word = launcher; *word; word++)
        append(&command, *word);
    for (char **word = options->program; *word; word++)
        append(&command, *word);
    append(&command, NULL);
    int status = run_perf((char **)command.items);
    vector_free(&command);
    return status;
}

/* Returns perf's status, and lists the dumps that --gdb-objects has written. */
static int record(const struct record_options *options, word_vector *object_dumps)
{
    bool watches = options->injection.has_gdb_objects;
    switch_jitdump_on(options);
    struct settings settings = {0};
    read_settings(&settings);
    bool needs_data = options->targets ? check_processes(options->targets, !watches)
                                       : jitsym__held_file_is_noexec(settings.dir);
    struct watcher watcher =
        watches ? start_watcher(options->targets, &settings) : (struct watcher){0};
    jitsym__setup_free_settings(&settings);
    int spool = offer_spool();
    int status = run_recording(options, needs_data, watcher.launcher);
    if (watches)
        end_watcher(&watcher, object_dumps);
    if (spool >= 0) {
        jitsym__spool_drain(spool, report_incomplete_dump);
        close(spool);
    }
    return status;
}

/* Returns what is at the path now, or zeros. */
static struct stat check_output(const char *path)
{
    struct stat status = {0};
    if (strcmp(path, "-") == 0)
        die(EXIT_USAGE, "record: pipe mode cannot be injected; give -o a file");
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        die(EXIT_USAGE, "record: the output %s is not a regular file", path);
    return status;
}

/* perf moves an older recording aside, so a new one is another file. */
static bool has_new_recording(const char *path, const struct stat *before, bool perf_failed)
{
    struct stat now;
    struct cursor contents;
    struct perf_data data = {0};
    bool found = stat(path, &now) == 0 && (now.st_ino != before->st_ino || !before->st_size) &&
                 !map_input(path, &contents) && !(perf_failed && open_perf_data(&data, contents));
    free_perf_data(&data);
    return found;
}

/* Asks for the least that any recording needs. */
static bool kernel_forbids_recording(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .disabled = true,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd < 0 && (errno == EACCES || errno == EPERM);
}

__attribute__((noreturn)) static void die_without_recording(int status)
{
    if (kernel_forbids_recording())
        die(status ? status : EXIT_FAILURE,
            "perf made no recording, and the kernel does not permit one; run as root, or allow it "
            "with `sysctl kernel.perf_event_paranoid=2` (in a container: --cap-add PERFMON)");
    die(status ? status : EXIT_FAILURE, "perf made no recording, and ended with status %d", status);
}

int command_record(int argc, char **argv)
{
    struct record_options options = read_record_options(argc, argv);
    if (options.wants_help)
        exit(fputs(usage, stdout) < 0);
    if (options.watcher_to_meet)
        meet_watcher(options.watcher_to_meet, options.program);
    if (!*options.program && !options.targets &&
        (!options.for_perf.count || options.injection.has_gdb_objects))
        die(EXIT_USAGE, "record: give a program, or -p PID; see `jitsym record --help`");
    struct stat before = check_output(options.output);

    prepare_injection(&options.injection);
    vector_free(&options.injection.symbol_files);
    word_vector object_dumps = {0};
    int status = record(&options, &object_dumps);
    vector_free(&options.for_perf);
    if (options.is_dry_run)
        return status;
    if (!has_new_recording(options.output, &before, status))
        die_without_recording(status);

    /* perf has written through any link, and so does this. */
    char *path = realpath(options.output, NULL);
    require_memory(path);
    add_dump_markers(path, &object_dumps);
    FOR_EACH (dump, &object_dumps)
        free((char *)*dump);
    vector_free(&object_dumps);
    options.injection.input = options.injection.output = path;
    int injected = inject(&options.injection);
    free(path);
    if (*options.program && !options.targets)
        return status;
    /* Ctrl-C is the usual end of a recording of running processes. */
    return status && status != KILLED_BY_SIGNAL + SIGINT ? status : injected;
}
