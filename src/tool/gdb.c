/* jitsym gdb */
#include "tool/common/hex.h"
#include "tool/common/tool.h"
#include "tool/runtime/for_helper.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: jitsym gdb [--runtime-file PATH]... [GDB-OPTIONS] -- PROGRAM [ARGUMENT...]\n"
    "       jitsym gdb [--runtime-file PATH]... [GDB-OPTIONS]\n"
    "\n"
    "Switches the gdb output on and starts gdb, or $GDB, with the helper loaded.\n"
    "In gdb, `help jitsym` lists the helper's commands.\n"
    "\n"
    "  --runtime-file PATH   a perf map or a jitdump that is not where its runtime wrote it\n";

static const char runtime_option[] = "--runtime-file";

/* As a URL, so that no byte of the path can mean anything to gdb. */
static char *runtime_file_command(const char *path)
{
    char *absolute = realpath(path, NULL);
    if (!absolute)
        die(EXIT_BAD_INPUT, "gdb: cannot read %s: %s", path, strerror(errno));
    struct buffer command = {0};
    put_text(&command, "jitsym runtime-file file://");
    for (const char *at = absolute; *at; at++) {
        put_u8(&command, '%');
        put_hex_bytes(&command, at, 1);
    }
    append_bytes(&command, "", 1);
    free(absolute);
    return (char *)command.data;
}

/* Appends the user's words in the form that gdb takes, with the NULL at their end. */
static void add_arguments(word_vector *command, char **words)
{
    size_t length = strlen(runtime_option);
    for (; *words && strcmp(*words, "--") != 0 && strcmp(*words, "--args") != 0; words++) {
        if (strncmp(*words, runtime_option, length) != 0 || !strchr("=", (*words)[length])) {
            append(command, *words);
            continue;
        }
        const char *path = (*words)[length] ? *words + length + 1 : *++words;
        if (!path)
            die(EXIT_USAGE, "gdb: %s needs a path", runtime_option);
        append(command, "-iex");
        append(command, runtime_file_command(path));
    }
    if (*words && !words[1])
        die(EXIT_USAGE, "gdb: no program after %s", *words);
    for (char **word = words; *word; word++)
        append(command, word == words ? "--args" : *word);
    append(command, NULL);
}

int command_gdb(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (argc > 1 && strcmp(argv[1], "--for-helper") == 0)
        for_helper_run(argv + 2);

    const char *gdb = program_from("GDB", "gdb");
    /* No guest function exists before the run, so every breakpoint on one starts out pending. */
    const char *const start[] = {gdb, "-ix", find_script("jitsym-gdb.py"), "-iex",
                                 "set breakpoint pending on"};
    word_vector command = {0};
    require_memory(vector_splice(&command, 0, 0, start, COUNT_OF(start)));
    add_arguments(&command, argv + 1);

    add_to_jitsym_variable("", "gdb");
    execvp(gdb, (char **)command.items);
    die_of_exec(gdb, errno, "gdb");
}
