/* jitsym report */
#include "tool/report/gather.h"
#include "tool/report/output.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>

static const char usage[] =
    "usage: jitsym report [-i FILE] [--json] [--rows N] [--table NAME] [FUNCTION | GUEST-PC]\n"
    "\n"
    "Says where a translator's time goes, from a recording of `jitsym record -g`. For a function "
    "or\n"
    "a guest PC, shows each guest instruction with its share and its host code.\n"
    "\n"
    "  -i, --input FILE  the recording, or a jitdump alone (default: perf.data)\n"
    "  -n, --rows N      at most N rows in each table\n"
    "  -t, --table NAME  only time, opcodes, functions, blocks, helpers or cache, with more rows\n"
    "  --json            every row, as one JSON object\n"
    "  --symbols FILE, --dump-dir DIR   as for `jitsym inject`\n";

enum {
    ROWS_OF_ONE_TABLE = 40
};

struct report_options {
    struct report_input input;
    const char *table; /* NULL: all */
    size_t rows;       /* 0: as many as fit */
    bool wants_json;
};

static size_t read_rows(const char *digits)
{
    char *end;
    errno = 0;
    long rows = strtol(digits, &end, 10);
    if (errno || *end || rows < 1)
        die(EXIT_USAGE, "report: --rows takes a number from 1 on, not \"%s\"", digits);
    return rows;
}

static struct report_options read_options(int argc, char **argv)
{
    enum {
        JSON = 256,
        SYMBOLS,
        DUMP_DIR
    };
    static const struct option known[] = {{"input", required_argument, NULL, 'i'},
                                          {"rows", required_argument, NULL, 'n'},
                                          {"table", required_argument, NULL, 't'},
                                          {"json", no_argument, NULL, JSON},
                                          {"symbols", required_argument, NULL, SYMBOLS},
                                          {"dump-dir", required_argument, NULL, DUMP_DIR},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct report_options options = {.input.path = "perf.data"};
    for (int option; (option = getopt_long(argc, argv, ":i:n:t:h", known, NULL)) != -1;) {
        switch (option) {
        case 'i':
            options.input.path = optarg;
            break;
        case 'n':
            options.rows = read_rows(optarg);
            break;
        case 't':
            options.table = optarg;
            break;
        case JSON:
            options.wants_json = true;
            break;
        case SYMBOLS:
            append(&options.input.symbol_files, optarg);
            break;
        case DUMP_DIR:
            options.input.dump_folder = optarg;
            break;
        case 'h':
            exit(fputs(usage, stdout) < 0);
        default:
            die_of_option(argv, option);
        }
    }
    if (options.table && !is_table_name(options.table))
        die(EXIT_USAGE, "report: there is no table \"%s\"; see `jitsym report --help`",
            options.table);
    if (optind + 1 < argc)
        die(EXIT_USAGE, "report: give one function or guest PC, and name the input with -i");
    return options;
}

int command_report(int argc, char **argv)
{
    /* Static, as they live until the command ends. */
    static struct profile profile;
    static struct function_view view;
    struct report_options options = read_options(argc, argv);
    gather_profile(&profile, &options.input);
    vector_free(&options.input.symbol_files);
    bool wants_view = optind < argc;
    if (wants_view)
        view = view_functions(&profile, argv[optind]);

    if (options.wants_json)
        print_json(&profile, wants_view ? &view : NULL);
    else if (wants_view)
        print_function_view(&profile, &view);
    else
        print_tables(&profile, options.table,
                     options.table && !options.rows ? ROWS_OF_ONE_TABLE : options.rows);
    return profile.dumps.any_damaged ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}
