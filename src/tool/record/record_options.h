/* The command line of `jitsym record`, which is read as perf record reads its own. */
#ifndef JITSYM_TOOL_RECORD_RECORD_OPTIONS_H
#define JITSYM_TOOL_RECORD_RECORD_OPTIONS_H

#include "tool/inject/injection.h"

struct record_options {
    word_vector for_perf; /* the words before the program, without our own */
    char **program;       /* its first word is NULL if there is none */
    const char *output;
    const char *targets;         /* the ids after -p or -t; may be NULL */
    const char *watcher_to_meet; /* as in watcher.h; may be NULL */
    struct injection injection;  /* without its paths */
    bool wants_chains;           /* call chains from frame pointers */
    bool defers_chains;
    bool wants_help, is_dry_run;
};

/* Exits at an option whose recording could not be named. */
struct record_options read_record_options(int argc, char **argv);

#endif
