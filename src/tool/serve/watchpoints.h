/* Watchpoints, in the host's debug registers. Each covers every host address of its bytes. */
#ifndef JITSYM_TOOL_SERVE_WATCHPOINTS_H
#define JITSYM_TOOL_SERVE_WATCHPOINTS_H

#include "tool/serve/cpus.h"

struct watchpoint {
    uint64_t address, size;
    bool includes_reads;
    uint32_t cpu_id; /* whose memory it is in */
};

struct watchpoints {
    VECTOR(struct watchpoint);
    struct cpus *cpus;
    struct watches watches;
    struct watchpoint parts[MOST_WATCHES]; /* of the guest's memory, for each of the watches */
};

/* Returns NULL, or why it cannot, for the caller to free. */
char *watchpoints_insert(struct watchpoints *watchpoints, struct watchpoint added);
void watchpoints_remove(struct watchpoints *watchpoints, struct watchpoint removed);

/* Before the guest runs, since its MMU or the emulator may have moved the memory. */
void watchpoints_follow_memory(struct watchpoints *watchpoints);

bool watchpoints_cover(const struct watchpoints *watchpoints, uint64_t address);

void watchpoints_clear(struct watchpoints *watchpoints);

#endif
