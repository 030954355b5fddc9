#include "tool/common/tool.h"

#include <errno.h>
#include <jitsym.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"record", "profile a program with perf, with its generated code named", command_record},
    {"report", "say where a translator's time goes, by opcode, function and helper",
     command_report},
    {"inject", "name the generated code in a recording", command_inject},
    {"dump", "print a jitdump's records, or a summary by function", command_dump},
    {"symbols", "check a symbol file: print its functions, or name addresses", command_symbols},
    {"debug", "debug an emulator's guest in gdb", command_debug},
    {"serve", "offer an emulator's guest to an IDE or another debugger", command_serve},
    {"gdb", "debug a program, with its generated code named", command_gdb},
};

static void print_usage(FILE *out)
{
    fputs("usage: jitsym COMMAND [ARGUMENT...]\n"
          "       jitsym --help | --version\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`jitsym COMMAND --help` describes each, and `man jitsym` all of them.\n", out);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("jitsym " JITSYM_VERSION_STRING);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    }
    die(EXIT_USAGE, "unknown command \"%s\"; `jitsym --help` lists them", argv[1]);
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        die(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
