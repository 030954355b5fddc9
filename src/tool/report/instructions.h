/* The guest instructions of a translation, and their rows in a report. */
#ifndef JITSYM_TOOL_REPORT_INSTRUCTIONS_H
#define JITSYM_TOOL_REPORT_INSTRUCTIONS_H

#include "tool/report/profile.h"

/* A run of host code. It belongs to one guest instruction, or to none. */
struct host_run {
    uint32_t start, end; /* offsets in its load */
    uint64_t guest_pc;
    const char *text; /* empty if the dump has none */
    bool has_pc;
    bool continues; /* it is a later part of its instruction */
};

typedef VECTOR(struct host_run) host_run_vector;

struct dump_load load_of(const struct profile *profile, uint32_t load);

/* Replaces `runs` with some that cover the whole translation, in order. Some may be empty. */
void list_host_runs(struct dump_load load, const struct translation *translation,
                    host_run_vector *runs);

/* NULL for a run without text. Valid until the next call. */
struct report_row *opcode_of(struct profile *profile, const struct host_run *run);

/* All of a block's code that has no instruction shares one row. */
uint32_t instruction_of(struct profile *profile, uint32_t translation, const struct host_run *run);

#endif
