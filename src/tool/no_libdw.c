/* Takes the place of serve/, report/ and `record --gdb-objects` under --without-libdw. */
#include "tool/common/tool.h"
#include "tool/process/hook_files.h"
#include "tool/record/watcher.h"

__attribute__((noreturn)) static void refuse(const char *command)
{
    die(EXIT_FAILURE, "`jitsym %s` needs libdw, and this jitsym was built without it", command);
}

int command_serve(int argc, char **argv)
{
    (void)argc;
    refuse(argv[0]);
}

int command_debug(int argc, char **argv)
{
    return command_serve(argc, argv);
}

int command_report(int argc, char **argv)
{
    return command_serve(argc, argv);
}

struct watcher start_watcher(const char *targets, const struct settings *settings)
{
    (void)targets;
    (void)settings;
    refuse("record --gdb-objects");
}

void meet_watcher(const char *argument, char **program)
{
    (void)argument;
    (void)program;
    refuse("record --gdb-objects");
}

void end_watcher(struct watcher *watcher, word_vector *dumps)
{
    (void)watcher;
    (void)dumps;
}

struct hook_file read_hook_file(const char *path)
{
    (void)path;
    return (struct hook_file){0};
}
