#include "tool/serve/watchpoints.h"

#include "tool/common/tool.h"

#include <inttypes.h>

enum placing {
    PLACED,
    UNMAPPED,
    TOO_MANY
};

static bool has_watch(const struct watches *watches, struct watch wanted)
{
    for (size_t i = 0; i < watches->count; i++) {
        const struct watch *watch = &watches->items[i];
        if (watch->address == wanted.address && watch->size == wanted.size &&
            watch->includes_reads == wanted.includes_reads)
            return true;
    }
    return false;
}

/* An emulator makes a mirror by mapping the same memory again, and the guest may write by any. */
static enum placing place_part(struct watchpoints *watchpoints, struct watchpoint part,
                               uint64_t host_address, size_t *most_aliases)
{
    struct watches *watches = &watchpoints->watches;
    range_vector aliases = {0};
    process_find_aliases(watchpoints->cpus->library->process, host_address, false, &aliases);
    enum placing placing = aliases.count ? PLACED : UNMAPPED;
    *most_aliases = aliases.count > *most_aliases ? aliases.count : *most_aliases;
    FOR_EACH (alias, &aliases) {
        const struct watch watch = {alias->start, part.size, part.includes_reads};
        if (has_watch(watches, watch))
            continue;
        if (watches->count == MOST_WATCHES) {
            placing = TOO_MANY;
            break;
        }
        watchpoints->parts[watches->count] = part;
        watches->items[watches->count++] = watch;
    }
    vector_free(&aliases);
    return placing;
}

static enum placing place(struct watchpoints *watchpoints, struct watchpoint rest,
                          size_t *most_aliases)
{
    const struct cpu *cpu = cpus_with_id(watchpoints->cpus, rest.cpu_id);
    enum placing placing = PLACED;
    while (rest.size && placing == PLACED) {
        uint64_t host_address;
        if (!cpu ||
            !memory_locate(watchpoints->cpus->memory, &cpu->self, rest.address, &host_address))
            return UNMAPPED;
        struct watchpoint part = rest;
        for (part.size = sizeof(uint64_t); part.size > rest.size || host_address % part.size;)
            part.size /= 2;
        placing = place_part(watchpoints, part, host_address, most_aliases);
        rest.address += part.size;
        rest.size -= part.size;
    }
    return placing;
}

void watchpoints_follow_memory(struct watchpoints *watchpoints)
{
    size_t most_aliases = 0;
    watchpoints->watches.count = 0;
    FOR_EACH (watchpoint, watchpoints)
        place(watchpoints, *watchpoint, &most_aliases);
}

static char *explain(enum placing placing, struct watchpoint added, size_t aliases, size_t used)
{
    if (placing == UNMAPPED)
        return format_text("cannot watch %#" PRIx64 ": the guest has no memory there",
                           added.address);
    return format_text(
        "cannot watch %" PRIu64 " bytes at %#" PRIx64 ": the host has %d debug registers of "
        "8 aligned bytes, %zu are in use, and the emulator maps this memory at %zu address%s; "
        "watch less, or `set can-use-hw-watchpoints 0`",
        added.size, added.address, MOST_WATCHES, used, aliases, aliases == 1 ? "" : "es");
}

char *watchpoints_insert(struct watchpoints *watchpoints, struct watchpoint added)
{
    struct tracee *tracee = watchpoints->cpus->memory->tracee;
    if (!tracee || !tracee->process.threads.count)
        return format_text("a core cannot be watched");
    const struct watches before = watchpoints->watches;
    size_t aliases = 0;
    enum placing placing = place(watchpoints, added, &aliases);
    char *cause = placing == PLACED ? NULL : explain(placing, added, aliases, before.count);
    if (!cause &&
        !tracee_set_watches(traced(*tracee->process.threads.items), &watchpoints->watches))
        cause = format_text("cannot watch %#" PRIx64
                            ": the kernel gives this process no debug register; "
                            "`set can-use-hw-watchpoints 0` does without",
                            added.address);
    /* That was only a trial, since none may be left in a process whose tracer is killed. */
    tracee_set_watches(traced(*tracee->process.threads.items), &(struct watches){0});
    if (cause)
        watchpoints->watches = before;
    else
        append(watchpoints, added);
    return cause;
}

void watchpoints_remove(struct watchpoints *watchpoints, struct watchpoint removed)
{
    FOR_EACH (each, watchpoints) {
        if (each->address == removed.address && each->size == removed.size &&
            each->includes_reads == removed.includes_reads) {
            vector_remove(watchpoints, each - watchpoints->items);
            break;
        }
    }
    watchpoints_follow_memory(watchpoints);
}

bool watchpoints_cover(const struct watchpoints *watchpoints, uint64_t address)
{
    FOR_EACH (each, watchpoints) {
        if (address - each->address < each->size)
            return true;
    }
    return false;
}

void watchpoints_clear(struct watchpoints *watchpoints)
{
    vector_free(watchpoints);
    watchpoints->watches.count = 0;
}
