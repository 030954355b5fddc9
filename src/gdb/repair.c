#include "gdb/repair.h"

#include "core/host.h"
#include "core/traps.h"
#include "gdb/debugger.h"

#include <stdlib.h>

struct snapshot jitsym__snapshot_before_eviction(const struct change *change)
{
    struct snapshot snapshot = {change, NULL};
    if (change->added && change_removes_any(change) && jitsym__debugger_attached()) {
        snapshot.code = malloc(change->added->size);
        if (snapshot.code)
            memcpy(snapshot.code, change->bytes, change->added->size);
    }
    return snapshot;
}

void jitsym__repair_from(struct snapshot *snapshot)
{
    if (!snapshot->code)
        return;
    const unsigned char *now = snapshot->change->bytes;
    size_t size = snapshot->change->added->size;
    size_t step = jitsym__host()->trap_size;
    for (size_t i = 0; i + step <= size; i += step) {
        /* A trap that came or went is gdb's own business. */
        if (memcmp(now + i, snapshot->code + i, step) != 0 && !jitsym__is_trap(now + i) &&
            !jitsym__is_trap(snapshot->code + i))
            jitsym__write_memory((uintptr_t)(now + i), snapshot->code + i, step);
    }
    free(snapshot->code);
}
