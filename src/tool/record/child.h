#ifndef JITSYM_TOOL_RECORD_CHILD_H
#define JITSYM_TOOL_RECORD_CHILD_H

enum {
    KILLED_BY_SIGNAL = 128
};

/* Runs perf and passes signals on to it. Returns its status as a shell would give it. */
int run_perf(char **command);

#endif
