/* The processes of a recording. One lasts from a fork or an exec to the next with its PID. */
#ifndef JITSYM_TOOL_INJECT_PROCESSES_H
#define JITSYM_TOOL_INJECT_PROCESSES_H

#include "tool/inject/perf_data.h"
#include "tool/inject/timeline.h"

struct mapping {
    uint32_t pid;
    uint64_t time, start, size, file_offset;
    uint64_t inode; /* 0: unknown */
    const char *path;
    const unsigned char *event;
};

enum {
    MAPPED_FILE,
    MAPPED_GENERATED,
    MAPPED_ANONYMOUS /* generated too, and perf looks it up in the process's perf map */
};

/* In place of a block, where old code has gone or a library was mapped over it. */
#define NO_BLOCK UINT32_MAX

struct process {
    uint64_t pid, start_time;         /* 0: before the recording */
    const unsigned char *start_event; /* its fork or exec, or NULL */
    uint64_t last_time;
    uint32_t parent_pid; /* 0 after an exec */
    struct process *parent;
    bool has_exited;
    struct timeline mappings; /* of executable memory */
    struct timeline blocks;
    struct timeline perf_map; /* read when it is first needed */
    bool has_read_perf_map;

    /* For diagnosis.c. */
    const char *dump_path;
    char *dump_problem;
    uint64_t unnamed;
};

struct processes {
    VECTOR(struct process) all;      /* sorted by PID and start */
    VECTOR(struct mapping) mappings; /* executable ones and dumps' markers, as they come */
};

/* Exits if the events are damaged. */
void find_processes(struct processes *processes, const struct perf_data *data, const char *path);

void free_processes(struct processes *processes);

/* NULL only for a PID that has no event. */
struct process *process_at(const struct processes *processes, uint32_t pid, uint64_t time);

/*
 * The PID in a path that ends in jit-PID.dump, or in JavaScriptCore's jit-TID-PID.dump. A word that
 * makes the name unique may follow the PID. Returns 0 for any other path.
 */
uint32_t pid_of_dump(const char *path);

bool is_generated_memory(const char *path);

/* A forked child has its parent's code and mappings, as they were at the fork. */
const struct span *block_at(const struct process *process, uint64_t address, uint64_t time);

bool is_executable_at(const struct process *process, uint64_t address, uint64_t time);

/* Whether it is generated code for which perf has no name of its own. */
bool is_unknown_to_perf(struct process *process, uint64_t address, uint64_t time);

#endif
