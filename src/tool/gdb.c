/* jitsym gdb */
#include "tool/common/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: jitsym gdb [GDB-OPTIONS] -- PROGRAM [ARGUMENT...]\n"
    "       jitsym gdb [GDB-OPTIONS]\n"
    "\n"
    "Switches the gdb output on and starts gdb, or $GDB, with the helper loaded.\n"
    "In gdb, `help jitsym` lists the helper's commands.\n";

int command_gdb(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    for (int i = 1; i < argc && strcmp(argv[i], "--args") != 0; i++) {
        if (strcmp(argv[i], "--") != 0)
            continue;
        if (i + 1 == argc)
            die(EXIT_USAGE, "gdb: no program after --");
        argv[i] = "--args";
        break;
    }

    const char *gdb = program_from("GDB", "gdb");
    /* No guest function exists before the run, so every breakpoint on one starts out pending. */
    const char *const start[] = {gdb, "-ix", find_script("jitsym-gdb.py"), "-iex",
                                 "set breakpoint pending on"};
    word_vector command = {0};
    require_memory(vector_splice(&command, 0, 0, start, COUNT_OF(start)) &&
                   vector_splice(&command, command.count, 0, argv + 1, argc));

    add_to_jitsym_variable("", "gdb");
    execvp(gdb, (char **)command.items);
    die_of_exec(gdb, errno, "gdb");
}
