/*
 * Fills a new mapping with pages outside LOCK_OUTPUTS, since that takes a millisecond in which
 * other threads could go on adding blocks.
 */
#ifndef JITSYM_PERF_JITDUMP_PREFAULT_H
#define JITSYM_PERF_JITDUMP_PREFAULT_H

#include <stddef.h>

/* All zero is idle. */
struct prefault {
    _Atomic int state;
    void *memory;
    size_t size;
};

/* Does the job that is waiting, if one is. Any thread may call it, with or without the lock. */
void jitsym__prefault_work(struct prefault *prefault);

/* These need the lock. A mapping that a thread is still filling is left for that one to unmap. */
void jitsym__prefault_request(struct prefault *prefault, void *memory, size_t size);
void jitsym__prefault_unmap(struct prefault *prefault, void *memory, size_t size);

#endif
