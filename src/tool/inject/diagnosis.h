/* Why samples in generated code have no name, and what to do about it. */
#ifndef JITSYM_TOOL_INJECT_DIAGNOSIS_H
#define JITSYM_TOOL_INJECT_DIAGNOSIS_H

#include "tool/dump/dump_reader.h"
#include "tool/inject/processes.h"

bool is_running(const struct process *process);

char *describe_missing_dump(const char *path, const char *failure);

/* What the recording says of a dump. */
struct dump_check {
    const struct mapping *marker;
    const struct process *process;
    const struct perf_event_attr *attr;
    bool is_as_recorded; /* the very file that the process mapped, and not written since */
};

/* NULL if the dump, whose header was just read, fits the recording. */
char *find_dump_problem(struct dump_reader reader, const struct dump_check *check);

/* Returns whether a dump that could not be used cost samples. The flag is `struct injection`'s. */
bool explain_unnamed_samples(const struct processes *processes, bool has_gdb_objects);

#endif
