/*
 * `jitsym record --gdb-objects`. The *watcher* is a child of the command that traces the program,
 * and writes a jitdump for each process that gives objects to gdb (gdb_hooks.h). It has a session
 * of its own, so it goes on passing signals while Ctrl-Z has stopped the command.
 *
 * perf starts the program, so the watcher must catch it on the way. perf is therefore told to run
 * this command once more, which waits until it is traced and then becomes the program.
 */
#ifndef JITSYM_TOOL_RECORD_WATCHER_H
#define JITSYM_TOOL_RECORD_WATCHER_H

#include "output/settings.h"
#include "tool/common/tool.h"

#include <sys/types.h>

#define MEET_WATCHER_OPTION "meet-watcher"

struct watcher {
    pid_t pid;
    int channel, dump_list;
    char *launcher[5]; /* the words that go before the program's, up to a NULL */
};

/*
 * With `targets`, a list of ids, it watches those processes, and else the program to come. The
 * settings say where dumps go. Exits if it cannot.
 */
struct watcher start_watcher(const char *targets, const struct settings *settings);

/* The program's side of that. `argument` is the option's. */
void meet_watcher(const char *argument, char **program) __attribute__((noreturn));

/* Processes that still run go on untraced. Appends the dumps' paths, for the caller to free. */
void end_watcher(struct watcher *watcher, word_vector *dumps);

#endif
