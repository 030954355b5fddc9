#include "perf/jitdump/prefault.h"

#include "util/host_memory.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>

enum {
    IDLE,
    WAITING,
    BUSY,
    BUSY_THEN_UNMAP
};

static bool change_state(struct prefault *prefault, int from, int to)
{
    return prefault->state == from && atomic_compare_exchange_strong(&prefault->state, &from, to);
}

void jitsym__prefault_work(struct prefault *prefault)
{
    if (!change_state(prefault, WAITING, BUSY))
        return;
    void *memory = prefault->memory;
    size_t size = prefault->size;
    jitsym__host_memory_populate(memory, size);
    if (atomic_exchange(&prefault->state, IDLE) == BUSY_THEN_UNMAP)
        munmap(memory, size);
}

void jitsym__prefault_request(struct prefault *prefault, void *memory, size_t size)
{
    if (prefault->state != IDLE)
        return; /* its pages then come one at a time */
    prefault->memory = memory;
    prefault->size = size;
    prefault->state = WAITING;
}

void jitsym__prefault_unmap(struct prefault *prefault, void *memory, size_t size)
{
    bool is_left = prefault->memory == memory && !change_state(prefault, WAITING, IDLE) &&
                   change_state(prefault, BUSY, BUSY_THEN_UNMAP);
    if (!is_left)
        munmap(memory, size);
}
