#include "tool/serve/traps.h"

#include "block/machine_code.h"
#include "tool/common/tool.h"

#include <inttypes.h>
#include <unistd.h>

static const struct trap *instruction(void)
{
    return jitsym__host()->traps;
}

static size_t first_from(const struct traps *traps, uint64_t address)
{
    return address ? vector_first_above(traps, &(uint64_t){address - 1}, compare_addresses) : 0;
}

struct planted_trap *traps_at(const struct traps *traps, uint64_t address)
{
    struct planted_trap *trap = vector_last_at_or_below(traps, address);
    return trap && trap->address == address ? trap : NULL;
}

static bool read_code(const struct traps *traps, uint64_t address, unsigned char *out)
{
    struct process *process = &traps->tracee->process;
    return process->type->read(process, address, out, instruction()->size, true);
}

bool traps_is_instruction_at(const struct traps *traps, uint64_t address)
{
    unsigned char code[LONGEST_TRAP];
    return read_code(traps, address, code) &&
           memcmp(code, instruction()->bytes, instruction()->size) == 0;
}

void traps_plant(struct traps *traps, struct planted_trap *trap)
{
    if (trap->is_in_code)
        return;
    trap->is_in_code =
        read_code(traps, trap->address, trap->saved) &&
        tracee_write(traps->tracee, trap->address, instruction()->bytes, instruction()->size);
    if (!trap->is_in_code && !traps->has_warned && traps->tracee->process.threads.count)
        say("warning: breakpoints cannot stop in the generated code at %#" PRIx64
            ", which is shared memory with no writable mapping",
            trap->address);
    traps->has_warned |= !trap->is_in_code;
}

/* If the emulator has patched the place meanwhile, its bytes stay. */
void traps_lift(struct traps *traps, struct planted_trap *trap)
{
    if (trap->is_in_code && traps_is_instruction_at(traps, trap->address))
        tracee_write(traps->tracee, trap->address, trap->saved, instruction()->size);
    trap->is_in_code = false;
}

void traps_lift_all(struct traps *traps)
{
    FOR_EACH (trap, traps)
        traps_lift(traps, trap);
}

void traps_plant_all(struct traps *traps)
{
    FOR_EACH (trap, traps)
        traps_plant(traps, trap);
}

void traps_add(struct traps *traps, const struct translation *block, uint64_t address,
               enum trap_purpose purpose)
{
    struct planted_trap *trap = traps_at(traps, address);
    if (!trap) {
        const struct planted_trap added = {address, block->context,
                                           .is_permanent = block->head.flags & BLOCK_PERMANENT};
        size_t index = first_from(traps, address);
        require_memory(vector_splice(traps, index, 0, &added, 1));
        trap = &traps->items[index];
    }
    trap->purposes |= purpose;
    traps_plant(traps, trap);
}

void traps_drop(struct traps *traps, uint64_t address, enum trap_purpose purpose)
{
    struct planted_trap *trap = traps_at(traps, address);
    if (!trap)
        return;
    trap->purposes &= ~purpose;
    if (trap->purposes)
        return;
    traps_lift(traps, trap);
    vector_remove(traps, trap - traps->items);
}

/* Of those from an index to another, the ones without a purpose go. They must be out of the code.
 */
static void sweep(struct traps *traps, size_t first, size_t end)
{
    size_t kept = first;
    for (size_t i = first; i < end; i++) {
        if (traps->items[i].purposes)
            traps->items[kept++] = traps->items[i];
    }
    if (kept < end)
        vector_splice(traps, kept, end - kept, NULL, 0);
}

void traps_change_purpose(struct traps *traps, enum trap_purpose from, enum trap_purpose to)
{
    FOR_EACH (trap, traps) {
        if (trap->purposes & from)
            trap->purposes = (trap->purposes & ~from) | to;
        if (!trap->purposes)
            traps_lift(traps, trap);
    }
    sweep(traps, 0, traps->count);
}

void traps_remove(struct traps *traps, const struct trap_removal *removal)
{
    size_t first = first_from(traps, removal->range.start);
    size_t end = first_from(traps, removal->range.end);
    for (size_t i = first; i < end; i++) {
        struct planted_trap *trap = &traps->items[i];
        if (trap->context != removal->context || (trap->is_permanent && removal->spares_permanent))
            continue;
        struct planted_trap copy = *trap;
        copy.address += removal->distance_of_copy;
        if (removal->distance_of_copy)
            traps_lift(traps, &copy);
        if (trap->address < removal->overwritten.start || trap->address >= removal->overwritten.end)
            traps_lift(traps, trap);
        trap->purposes = 0;
    }
    sweep(traps, first, end);
}

bool traps_patch(struct traps *traps, uint64_t address, uint64_t writable, const void *bytes,
                 size_t size)
{
    size_t first = first_from(traps, address);
    size_t end = first_from(traps, address + size);
    if (!tracee_write(traps->tracee, writable, bytes, size))
        return false;
    for (size_t i = first; i < end; i++) {
        struct planted_trap *trap = &traps->items[i];
        trap->is_in_code = false;
        if (trap->address == address)
            traps_plant(traps, trap);
        else
            trap->purposes = 0;
    }
    sweep(traps, first, end);
    return true;
}

void traps_repair(struct traps *traps, struct range range)
{
    for (size_t i = first_from(traps, range.start); i < first_from(traps, range.end); i++) {
        struct planted_trap *trap = &traps->items[i];
        trap->is_in_code = trap->is_in_code && traps_is_instruction_at(traps, trap->address);
        traps_plant(traps, trap);
    }
}

/* A cache that the copy shares with its parent has then lost them for both. */
void traps_lift_in_copy(struct traps *traps, int memory)
{
    FOR_EACH (trap, traps) {
        if (trap->is_in_code && traps_is_instruction_at(traps, trap->address))
            (void)!pwrite(memory, trap->saved, instruction()->size, (off_t)trap->address);
    }
    traps_repair(traps, (struct range){0, UINT64_MAX});
}

void traps_hide(const struct traps *traps, uint64_t address, unsigned char *bytes, size_t size)
{
    size_t reach = instruction()->size - 1;
    for (size_t i = first_from(traps, address > reach ? address - reach : 0);
         i < traps->count && traps->items[i].address < address + size; i++) {
        const struct planted_trap *trap = &traps->items[i];
        for (size_t at = 0; trap->is_in_code && at < instruction()->size; at++) {
            if (trap->address + at - address < size)
                bytes[trap->address + at - address] = trap->saved[at];
        }
    }
}

static void read_original(const struct traps *traps, uint64_t address, unsigned char *code,
                          size_t size)
{
    process_read(&traps->tracee->process, address, code, size);
    traps_hide(traps, address, code, size);
}

size_t traps_jump_size(const struct traps *traps, uint64_t address)
{
    unsigned char code[LONGEST_JUMP];
    read_original(traps, address, code, sizeof code);
    return jitsym__machine_code_jump_size(code, sizeof code);
}

bool traps_follow_call(const struct traps *traps, const struct translation *block, uint64_t address)
{
    unsigned char code[16]; /* more than any call takes */
    size_t size =
        address - block->head.start < sizeof code ? address - block->head.start : sizeof code;
    read_original(traps, address - size, code, size);
    return jitsym__machine_code_may_end_in_call(jitsym__host(), code, size);
}
