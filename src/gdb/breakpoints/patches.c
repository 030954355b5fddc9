#include "gdb/breakpoints/patches.h"

#include "block/machine_code.h"
#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/helper.h"
#include "gdb/breakpoints/lifting.h"
#include "gdb/breakpoints/mailbox.h"
#include "gdb/breakpoints/repair.h"
#include "gdb/breakpoints/trap_scan.h"
#include "gdb/breakpoints/wanted.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/entry_table.h"
#include "output/server_notices.h"
#include "util/host_memory.h"
#include "util/locks.h"

#include <errno.h>

/* One store where the bytes lie in one word, so that other threads run either code but no mixture.
 */
static void store_patch(const struct patch *patch)
{
    size_t inset = (uintptr_t)patch->writable % sizeof(uintptr_t);
    if (inset + patch->size > sizeof(uintptr_t)) {
        memmove(patch->writable, patch->bytes, patch->size);
        return;
    }
    uintptr_t *word = (void *)(patch->writable - inset);
    uintptr_t before = __atomic_load_n(word, __ATOMIC_RELAXED);
    uintptr_t after;
    do {
        after = before;
        memcpy((char *)&after + inset, patch->bytes, patch->size);
    } while (!__atomic_compare_exchange_n(word, &before, after, true, __ATOMIC_RELEASE,
                                          __ATOMIC_RELAXED));
}

static bool may_cover_trap(const struct patch *patch)
{
    for (size_t at = 0; at < patch->size; at++) {
        if (jitsym__host_trap_size(patch->writable + at, patch->size - at))
            return true;
    }
    return false;
}

/* The block at the address, if the debugger has read its entry. */
static const struct block *find_known_block(uint64_t address, struct entry **entry)
{
    size_t position = jitsym__entry_table_seek(address + 1);
    *entry = entry_table_at(position);
    if (!*entry || (*entry)->file.first_start > address)
        *entry = entry_table_at(position - 1);
    if (!*entry || !jitsym__entry_status_may_hold_breakpoints(*entry))
        return NULL;
    const struct debugger_file *file = &(*entry)->file;
    struct file_cursor next = jitsym__debugger_file_seek(file, address + 1);
    size_t unit = next.slot ? next.unit : next.unit - 1;
    const struct block *block = file_block(
        file, (struct file_cursor){
                  unit, (next.slot ? next.slot : file->units.items[unit]->order.count) - 1});
    return address < block_end(block) ? block : NULL;
}

static bool write_through_helper(const struct patch *patch)
{
    if (!jitsym__mailbox.request.armed)
        return false;
    jitsym__mailbox.report.patch = patch;
    /* With records alone, the list is empty until the first call that may allocate. */
    jitsym__descriptor_acquire();
    jitsym__descriptor_wake_debugger();
    jitsym__descriptor_release();
    bool is_written = !jitsym__mailbox.report.patch;
    jitsym__mailbox.report.patch = NULL;
    return is_written;
}

static int write_while_lifted(const struct patch *patch)
{
    struct entry *entry;
    const struct block *block = find_known_block((uintptr_t)patch->code, &entry);
    if (!block || entry->state != ENTRY_ANNOUNCED) {
        store_patch(patch);
        return 0;
    }
    struct lifting lifting;
    if (jitsym__lifting_begin(&lifting, entry, block) != 0)
        return -ENOMEM;
    store_patch(patch);
    /* Unless all instructions have one size, a trap inside the patch could split one. */
    bool may_split = false;
    uint64_t start = (uintptr_t)patch->code - block->start;
    for (uint64_t at = start + 1; at < start + patch->size && at < block->size; at++)
        may_split |= jitsym__host()->traps->size < LONGEST_TRAP &&
                     jitsym__lifting_has_breakpoint(&lifting, at);
    jitsym__lifting_end(&lifting, may_split);
    return 0;
}

static bool write_through_server(const struct patch *patch)
{
    return jitsym__server_wishes.is_attached &&
           (jitsym__server_wishes.wants_every_patch || may_cover_trap(patch)) &&
           jitsym__server_notices_give((struct notice){NOTICE_PATCH, .patch = patch});
}

int jitsym__patches_write(const struct patch *patch, bool is_debugged)
{
    int error = 0;
    if (write_through_server(patch)) {
        /* It is written. */
    } else if (!is_debugged || !may_cover_trap(patch)) {
        store_patch(patch);
    } else if (jitsym__locks_take_in_handler()) {
        error = write_through_helper(patch) ? 0 : write_while_lifted(patch);
        jitsym__locks_release_in_handler();
    } else {
        error = -EAGAIN;
    }
    jitsym__host_memory_refresh_code(patch->code, patch->code + patch->size);
    return error;
}

/* Where the patch began is not known. But most patches are a jump, in the place of a line's code.
 */
static bool has_breakpoint_inside_jump(const struct lifting *lifting, const unsigned char *code)
{
    const struct block *block = lifting->block;
    for (uint32_t i = 0; i <= block_place_count(block); i++) {
        uint32_t start = i ? block_place(block, i - 1) : 0;
        size_t size = jitsym__machine_code_jump_size(code + start, block->size - start);
        for (uint32_t at = start + 1; at < start + size; at++) {
            if (jitsym__lifting_has_breakpoint(lifting, at))
                return true;
        }
    }
    return false;
}

static int repair_while_lifted(struct entry *entry, const struct block *block, const void *bytes,
                               const struct logger *log)
{
    const struct change change = {.added = block, .bytes = bytes};
    struct snapshot snapshot = {&change, malloc(block->size), 0};
    struct lifting lifting;
    if (snapshot.code)
        memcpy(snapshot.code, bytes, block->size);
    int error = snapshot.code ? jitsym__lifting_begin(&lifting, entry, block) : -ENOMEM;
    if (!error) {
        jitsym__repair_from_snapshot(&snapshot, log);
        jitsym__lifting_end(&lifting, has_breakpoint_inside_jump(&lifting, bytes));
    }
    free(snapshot.code);
    return error;
}

int jitsym__patches_repair(const struct block *block, const void *bytes, const struct logger *log)
{
    const struct helper_request *request = &jitsym__mailbox.request;
    struct entry *entry;
    jitsym__helper_catch_up();
    if (!find_known_block(block->start, &entry))
        return 0;
    if (!request->armed)
        return jitsym__wanted_excludes(block) ? 0 : repair_while_lifted(entry, block, bytes, log);
    if (request->has_addresses || jitsym__helper_wants(block))
        jitsym__descriptor_wake_debugger();
    return 0;
}
