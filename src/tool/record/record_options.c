#include "tool/record/record_options.h"

#include "tool/common/tool.h"
#include "tool/record/watcher.h"

#include <getopt.h>
#include <strings.h>

enum {
    /* Up to SYMBOLS, they are our own. */
    BY_BLOCK = 256,
    BY_MODULE,
    GDB_OBJECTS,
    MEET_WATCHER,
    SYMBOLS,
    CALL_GRAPH,
    DRY_RUN,
    SYNTH,
    PASSED, /* changes nothing that we rely on */
    /* These are refused. */
    MANY_FILES,
    OTHER_NAME,
    FOLDER,
    HARDWARE_TRACE,
    LATE_MAPPINGS,
    NO_TIMES
};

#define FLAG(name, meaning)                                                                        \
    {                                                                                              \
        name, no_argument, NULL, meaning                                                           \
    }
#define VALUE(name, meaning)                                                                       \
    {                                                                                              \
        name, required_argument, NULL, meaning                                                     \
    }
#define OPTIONAL(name, meaning)                                                                    \
    {                                                                                              \
        name, optional_argument, NULL, meaning                                                     \
    }

/* From perf-record(1). All are here, since only they tell where the program's words begin. */
static const char letters[] = "+:abBc:C:dD:e:F:gG:hiI::j:k:m:nNo:p:Pqr:RsS::t:Tu:vWz::";
/* clang-format off */
static const struct option known[] = {
    FLAG("by-block", BY_BLOCK), FLAG("by-module", BY_MODULE), VALUE("symbols", SYMBOLS),
    FLAG("gdb-objects", GDB_OBJECTS), VALUE(MEET_WATCHER_OPTION, MEET_WATCHER),
    FLAG("no-buildid", 'B'), FLAG("no-buildid-cache", 'N'),
    FLAG("help", 'h'), VALUE("output", 'o'), VALUE("pid", 'p'),
    VALUE("tid", 't'), VALUE("clockid", 'k'), VALUE("event", 'e'), VALUE("call-graph", CALL_GRAPH),
    FLAG("dry-run", DRY_RUN), VALUE("synth", SYNTH),

    OPTIONAL("compression-level", 'z'), OPTIONAL("snapshot", 'S'),
    OPTIONAL("aux-sample", HARDWARE_TRACE), OPTIONAL("switch-output", MANY_FILES),
    VALUE("switch-output-event", MANY_FILES), VALUE("switch-max-files", MANY_FILES),
    FLAG("timestamp-filename", OTHER_NAME), FLAG("no-output", OTHER_NAME),
    OPTIONAL("threads", FOLDER), FLAG("kcore", FOLDER), FLAG("overwrite", LATE_MAPPINGS),
    FLAG("tail-synthesize", LATE_MAPPINGS), FLAG("no-timestamp", NO_TIMES),
    FLAG("no-clockid", NO_TIMES), FLAG("off-cpu", NO_TIMES),

    VALUE("affinity", PASSED), VALUE("branch-filter", PASSED), VALUE("cgroup", PASSED),
    VALUE("clang-opt", PASSED), VALUE("clang-path", PASSED), VALUE("control", PASSED),
    VALUE("count", PASSED), VALUE("cpu", PASSED), VALUE("delay", PASSED), VALUE("filter", PASSED),
    VALUE("freq", PASSED), VALUE("max-size", PASSED), VALUE("mmap-flush", PASSED),
    VALUE("mmap-pages", PASSED), VALUE("num-thread-synthesize", PASSED),
    VALUE("off-cpu-thresh", PASSED), VALUE("pfm-events", PASSED),
    VALUE("proc-map-timeout", PASSED), VALUE("realtime", PASSED), VALUE("setup-filter", PASSED),
    VALUE("uid", PASSED), VALUE("vmlinux", PASSED),

    OPTIONAL("aio", PASSED), OPTIONAL("debuginfod", PASSED), OPTIONAL("intr-regs", PASSED),
    OPTIONAL("user-regs", PASSED),

    FLAG("all-cgroups", PASSED), FLAG("all-cpus", PASSED), FLAG("all-kernel", PASSED),
    FLAG("all-user", PASSED), FLAG("branch-any", PASSED), FLAG("buildid", PASSED),
    FLAG("buildid-all", PASSED), FLAG("buildid-mmap", PASSED), FLAG("code-page-size", PASSED),
    FLAG("data", PASSED), FLAG("data-mmap", PASSED), FLAG("data-page-size", PASSED),
    FLAG("exclude-perf", PASSED), FLAG("group", PASSED), FLAG("inherit", PASSED),
    FLAG("kernel-callchains", PASSED), FLAG("latency", PASSED), FLAG("namespaces", PASSED),
    FLAG("per-thread", PASSED), FLAG("period", PASSED), FLAG("phys-data", PASSED),
    FLAG("quiet", PASSED), FLAG("raw-samples", PASSED), FLAG("running-time", PASSED),
    FLAG("sample-cpu", PASSED), FLAG("sample-identifier", PASSED),
    FLAG("sample-mem-info", PASSED), FLAG("stat", PASSED), FLAG("strict-freq", PASSED),
    FLAG("switch-events", PASSED), FLAG("timestamp", PASSED), FLAG("timestamp-boundary", PASSED),
    FLAG("transaction", PASSED), FLAG("user-callchains", PASSED), FLAG("verbose", PASSED),
    FLAG("weight", PASSED), {0}};
/* clang-format on */

static const char *reason_against(int option)
{
    switch (option) {
    case 'z':
        return "a compressed recording cannot be named";
    case 'S':
    case HARDWARE_TRACE:
        return "a hardware trace needs the real addresses, as `perf inject -j` keeps them";
    case MANY_FILES:
        return "only the first of several files would know of the jitdump";
    case OTHER_NAME:
        return "the recording must have the name that -o gives";
    case FOLDER:
        return "a recording that is a folder cannot be named";
    case LATE_MAPPINGS:
        return "the recording would lack the jitdump's mapping, or have it too late";
    case NO_TIMES:
        return "a sample is named by its time, on the jitdump's clock";
    default:
        return NULL;
    }
}

__attribute__((noreturn)) static void refuse(const char *words, const char *reason)
{
    die(EXIT_USAGE, "record: leave %s out, since %s", words, reason);
}

static void check_clock(const char *clock)
{
    static const char *const monotonic[] = {"1", "mono", "monotonic", "CLOCK_MONOTONIC"};
    for (size_t i = 0; i < COUNT_OF(monotonic); i++) {
        if (strcasecmp(clock, monotonic[i]) == 0)
            return;
    }
    die(EXIT_USAGE, "record: -k %s is another clock than the jitdump's; leave -k out", clock);
}

/* An event's name and its terms can ask for the same things as the options. */
static void check_event(const char *event)
{
    static const struct {
        const char *text;
        int meaning;
    } parts[] = {{"/time=0", NO_TIMES},         {",time=0", NO_TIMES},
                 {"/overwrite", LATE_MAPPINGS}, {",overwrite", LATE_MAPPINGS},
                 {"intel_pt/", HARDWARE_TRACE}, {"intel_bts/", HARDWARE_TRACE},
                 {"cs_etm/", HARDWARE_TRACE},   {"arm_spe", HARDWARE_TRACE}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(event, parts[i].text))
            refuse(event, reason_against(parts[i].meaning));
    }
}

/* `word` holds an option that is not in the table, as a newer perf's or a "--no-" form is not. */
static void check_unknown(const char *word, const char *next)
{
    bool is_long = strncmp(word, "--", 2) == 0;
    if (is_long && (strncmp(word, "--no-", strlen("--no-")) == 0 || strchr(word, '=') || !next ||
                    *next == '-'))
        return;
    die(EXIT_USAGE,
        "record: %s has an option that jitsym does not know; write it as --OPTION=VALUE, or right "
        "before the -- that starts the program",
        word);
}

static void take_option(struct record_options *options, int option, const char *word)
{
    if (reason_against(option))
        refuse(word, reason_against(option));
    if (option == 'o')
        options->output = optarg;
    else if (option == 'p' || option == 't')
        options->targets = optarg;
    else if (option == 'k')
        check_clock(optarg);
    else if (option == 'e')
        check_event(optarg);
    else if (option == MEET_WATCHER)
        options->watcher_to_meet = optarg;
    else if (option == SYMBOLS)
        append(&options->injection.symbol_files, optarg);
    options->wants_chains |= option == 'g' || (option == 'e' && strstr(optarg, "call-graph=fp"));
    if (option == CALL_GRAPH) {
        options->wants_chains = strncmp(optarg, "fp", strlen("fp")) == 0;
        options->defers_chains = strstr(optarg, "defer");
    }
    options->injection.by_block |= option == BY_BLOCK;
    options->injection.by_module |= option == BY_MODULE;
    options->injection.skips_cache |= option == 'B' || option == 'N';
    options->injection.has_gdb_objects |= option == GDB_OBJECTS;
    options->wants_help |= option == 'h';
    options->is_dry_run |= option == DRY_RUN;
}

struct record_options read_record_options(int argc, char **argv)
{
    struct record_options options = {.output = "perf.data"};
    bool sees_running_mappings = true;
    for (int first = optind, option; (option = getopt_long(argc, argv, letters, known, NULL)) != -1;
         first = optind) {
        if (option == ':')
            die_of_option(argv, option);
        if (option == '?')
            check_unknown(argv[first], argv[optind]);
        if (option == SYNTH)
            sees_running_mappings = strcasestr(optarg, "mmap") || strcasestr(optarg, "all");
        take_option(&options, option, argv[first]);
        for (int i = first; (option < BY_BLOCK || option > SYMBOLS) && i < optind; i++)
            append(&options.for_perf, argv[i]);
    }
    if (options.targets && !sees_running_mappings)
        refuse("--synth", "perf must list a running process's mappings to find its jitdump");
    options.program = argv + optind;
    return options;
}
