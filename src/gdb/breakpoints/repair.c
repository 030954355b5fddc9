#include "gdb/breakpoints/repair.h"

#include "gdb/breakpoints/trap_scan.h"
#include "gdb/list/debugger.h"
#include "util/host.h"

#include <errno.h>
#include <stdlib.h>

/* The snapshot holds the new code, then what was at the old place, then room for that again. */
enum {
    SNAPSHOT_PARTS = 3
};

int jitsym__repair_take_snapshot(struct snapshot *snapshot, const struct change *change)
{
    *snapshot = (struct snapshot){.change = change};
    if (!change->added || !change_removes_any(change) || !jitsym__debugger_attached())
        return 0;
    size_t size = change->added->size;
    snapshot->code = calloc(change->moved ? SNAPSHOT_PARTS : 1, size);
    if (!snapshot->code)
        return -ENOMEM;
    memcpy(snapshot->code, change->bytes, size);
    if (change->moved)
        snapshot->read_error =
            jitsym__host_memory_read(snapshot->code + size, change->moved->start, size);
    return 0;
}

/* The bytes that gdb has just put back at the old place are what the copied traps hide. */
static size_t original_of_copied_trap(const struct snapshot *snapshot, size_t offset)
{
    size_t size = snapshot->change->added->size;
    unsigned char *wanted = snapshot->code + offset;
    size_t length = jitsym__host_trap_size(wanted, size - offset);
    const unsigned char *before = wanted + size;
    const unsigned char *after = before + size;
    if (length && snapshot->change->moved && memcmp(before, after, length) != 0) {
        memcpy(wanted, after, length);
        return 0;
    }
    return length;
}

/* Returns the error that keeps a copied trap from being undone, if the code has one. */
static int read_old_place_again(const struct snapshot *snapshot)
{
    const struct block *moved = snapshot->change->moved;
    unsigned char *before = snapshot->code + moved->size;
    int error = snapshot->read_error
                    ? snapshot->read_error
                    : jitsym__host_memory_read(before + moved->size, moved->start, moved->size);
    if (!error)
        return 0;
    memcpy(before + moved->size, before, moved->size);
    return jitsym__trap_scan_count(moved, snapshot->code) > moved->own_traps ? error : 0;
}

void jitsym__repair_from_snapshot(const struct snapshot *snapshot, const struct logger *log)
{
    if (!snapshot->code)
        return;
    const struct change *change = snapshot->change;
    size_t size = change->added->size;
    int error = change->moved ? read_old_place_again(snapshot) : 0;

    /* The same memory as `bytes`, at the address where it runs. */
    const char *code = (const char *)(uintptr_t)change->added->start;
    size_t step = jitsym__host()->traps->size;
    for (size_t offset = 0; offset + step <= size;) {
        /* A trap that gdb has lifted itself must not come back. */
        size_t trap = original_of_copied_trap(snapshot, offset);
        if (!trap && memcmp(change->bytes + offset, snapshot->code + offset, step) != 0) {
            int write_error = jitsym__host_memory_write((uintptr_t)(change->bytes + offset),
                                                        snapshot->code + offset, step);
            error = error ? error : write_error;
            if (!write_error)
                jitsym__host_memory_refresh_code(code + offset, code + offset + step);
        }
        offset += trap ? trap : step;
    }
    if (error)
        jitsym__log(log, JITSYM_LOG_ERROR,
                    "a debugger's breakpoint has damaged the code of %s, which cannot be put "
                    "right: %s",
                    block_name(change->added), strerror(-error));
}
