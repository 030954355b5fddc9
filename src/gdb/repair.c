#include "gdb/repair.h"

#include "core/host.h"
#include "core/traps.h"
#include "gdb/debugger.h"

#include <stdlib.h>

/* The snapshot holds the new code, then what was at the old place, then room for that again. */
enum {
    SNAPSHOT_PARTS = 3
};

struct snapshot jitsym__snapshot_new_code(const struct change *change)
{
    struct snapshot snapshot = {change, NULL};
    if (!change->added || !change_removes_any(change) || !jitsym__debugger_attached())
        return snapshot;
    size_t size = change->added->size;
    snapshot.code = calloc(change->moved ? SNAPSHOT_PARTS : 1, size);
    if (snapshot.code)
        memcpy(snapshot.code, change->bytes, size);
    if (snapshot.code && change->moved)
        jitsym__read_memory(snapshot.code + size, change->moved->start, size);
    return snapshot;
}

/* The bytes that gdb has just put back at the old place are what the copied traps hide. */
static size_t original_of_copied_trap(const struct snapshot *snapshot, size_t offset)
{
    size_t size = snapshot->change->added->size;
    unsigned char *wanted = snapshot->code + offset;
    size_t length = jitsym__trap_size(wanted, size - offset);
    const unsigned char *before = wanted + size;
    const unsigned char *after = before + size;
    if (length && snapshot->change->moved && memcmp(before, after, length) != 0) {
        memcpy(wanted, after, length);
        return 0;
    }
    return length;
}

void jitsym__repair_from(struct snapshot *snapshot)
{
    if (!snapshot->code)
        return;
    const struct change *change = snapshot->change;
    size_t size = change->added->size;
    if (change->moved &&
        !jitsym__read_memory(snapshot->code + 2 * size, change->moved->start, size))
        memcpy(snapshot->code + 2 * size, snapshot->code + size, size);

    size_t step = jitsym__host()->traps->size;
    for (size_t offset = 0; offset + step <= size;) {
        /* A trap that gdb has lifted itself must not come back. */
        size_t trap = original_of_copied_trap(snapshot, offset);
        if (!trap && memcmp(change->bytes + offset, snapshot->code + offset, step) != 0)
            jitsym__write_memory((uintptr_t)(change->bytes + offset), snapshot->code + offset,
                                 step);
        offset += trap ? trap : step;
    }
    free(snapshot->code);
}
