/* Finds the jitdumps that a recording names, and puts their blocks on the processes' timelines. */
#ifndef JITSYM_TOOL_INJECT_DUMP_LOADER_H
#define JITSYM_TOOL_INJECT_DUMP_LOADER_H

#include "tool/inject/dump_sources.h"
#include "tool/inject/processes.h"

struct loaded_dump {
    struct dump_reader reader;
    struct dump_sources sources;
};

struct loaded_block {
    struct loaded_dump *dump;
    struct load_records records;
    /* In the ELF files that inject writes. At first the count says whether it goes there. */
    uint32_t first_piece, piece_count;
    /* For unnamed code, from call_targets.h: its distance from its function's start, or else 0. */
    uint32_t function_offset;
    bool is_called; /* it is unnamed, and starts a function */
};

struct dumps {
    const char *source_folder;
    double recording_time;  /* when the recording's file was last written */
    const char *folders[3]; /* where to look for one that is not at its path; NULL ends them */
    VECTOR(struct loaded_block) blocks; /* what the timelines' values index */
    VECTOR(uint64_t) markers;           /* of the dumps in use, as event addresses, ascending */
    VECTOR(uint64_t) flush_times;
    struct map object_functions; /* only while the dumps are loaded */
    bool any_damaged;
};

void load_dumps(struct dumps *dumps, struct processes *processes, const struct perf_data *data);

static inline struct loaded_block *loaded_block(const struct dumps *dumps, size_t index)
{
    return dumps->blocks.items + index;
}

#endif
