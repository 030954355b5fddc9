/* jitsym inject */
#include "tool/common/tool.h"
#include "tool/inject/injection.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char usage[] =
    "usage: jitsym inject [-i IN] -o OUT [--by-block] [--by-module] [--symbols FILE[@BIAS]]...\n"
    "                     [--dump-dir DIR] [-N]\n"
    "\n"
    "Names the generated code in a recording made with `perf record -k 1`.\n"
    "\n"
    "  -i, --input IN    the recording, which stays as it is (default: perf.data)\n"
    "  -o, --output OUT  the new recording; a jit-code-HASH.so goes beside it\n"
    "  --by-block        one row a block, not one a function\n"
    "  --by-module       one file for each guest module, for `perf report --sort dso`\n"
    "  --symbols FILE    name the guest's code from this ELF or symbol file\n"
    "  -N, --no-buildid-cache  do not add the new files to perf's cache\n"
    "  --dump-dir DIR    where to look for dumps that are not at their recorded paths\n"
    "  -j, --jit         accepted as perf's spelling\n";

static void check_paths(const struct injection *injection)
{
    if (!injection->output)
        die(EXIT_USAGE, "inject: name the output with -o; see `jitsym inject --help`");
    if (strcmp(injection->input, "-") == 0 || strcmp(injection->output, "-") == 0)
        die(EXIT_USAGE, "inject: pipe mode is not supported; record into a file with "
                        "`perf record -k 1 -o FILE`, and name files with -i and -o");
    struct stat input;
    struct stat output;
    if (stat(injection->output, &output) != 0)
        return;
    if (!S_ISREG(output.st_mode))
        die(EXIT_USAGE, "inject: the output %s is not a regular file", injection->output);
    if (stat(injection->input, &input) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino)
        die(EXIT_USAGE, "inject: the output %s is the same file as the input", injection->output);
}

static struct injection read_options(int argc, char **argv)
{
    enum {
        BY_BLOCK = 256,
        BY_MODULE,
        SYMBOLS,
        DUMP_DIR
    };
    static const struct option options[] = {{"input", required_argument, NULL, 'i'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"jit", no_argument, NULL, 'j'},
                                            {"by-block", no_argument, NULL, BY_BLOCK},
                                            {"by-module", no_argument, NULL, BY_MODULE},
                                            {"symbols", required_argument, NULL, SYMBOLS},
                                            {"no-buildid-cache", no_argument, NULL, 'N'},
                                            {"dump-dir", required_argument, NULL, DUMP_DIR},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct injection injection = {.input = "perf.data"};
    for (int option; (option = getopt_long(argc, argv, ":i:o:jNh", options, NULL)) != -1;) {
        switch (option) {
        case 'i':
            injection.input = optarg;
            break;
        case 'o':
            injection.output = optarg;
            break;
        case BY_BLOCK:
            injection.by_block = true;
            break;
        case BY_MODULE:
            injection.by_module = true;
            break;
        case SYMBOLS:
            append(&injection.symbol_files, optarg);
            break;
        case 'N':
            injection.skips_cache = true;
            break;
        case DUMP_DIR:
            injection.dump_folder = optarg;
            break;
        case 'j':
            break;
        case 'h':
            exit(fputs(usage, stdout) < 0);
        default:
            die_of_option(argv, option);
        }
    }
    return injection;
}

int command_inject(int argc, char **argv)
{
    struct injection injection = read_options(argc, argv);
    if (optind < argc)
        die(EXIT_USAGE, "inject: unexpected argument %s; name the input with -i", argv[optind]);
    check_paths(&injection);
    prepare_injection(&injection);
    vector_free(&injection.symbol_files);
    return inject(&injection);
}
