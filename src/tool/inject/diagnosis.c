#include "tool/inject/diagnosis.h"

#include "tool/common/tool.h"
#include "tool/process/hook_files.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_PROCESSES_NAMED = 10
};

static const char record_again[] = "record again with `perf record -k 1` or `jitsym record`";

bool is_running(const struct process *process)
{
    return !process->has_exited && (pid_t)process->pid > 0 &&
           (kill((pid_t)process->pid, 0) == 0 || errno == EPERM);
}

char *describe_missing_dump(const char *path, const char *failure)
{
    return format_text("its dump %s cannot be read (%s); if it is missing or was moved, put it "
                       "back, or give its folder with `jitsym inject --dump-dir`",
                       path, failure);
}

/* Of the first record; V8's header has the time of day instead. 0 if there is none. */
static uint64_t first_timestamp(struct dump_reader *reader)
{
    struct dump_record record;
    return next_record(reader, &record) ? record.prefix.timestamp : 0;
}

char *find_dump_problem(struct dump_reader reader, const struct dump_check *check)
{
    const struct mapping *marker = check->marker;
    const struct process *process = check->process;
    const struct perf_event_attr *attr = check->attr;
    const uint64_t slack = UINT64_C(1000000000);
    if (reader.damage)
        return format_text("its dump %s is damaged", marker->path);
    if (!attr->use_clockid)
        return format_text("it was recorded without -k 1, so the samples' clock is not the dump's; "
                           "%s",
                           record_again);
    if (!(attr->sample_type & PERF_SAMPLE_TIME))
        return format_text("its samples have no times, by which to tell what code was there; "
                           "record again with `perf record -k 1 -T` or `jitsym record`");
    if (reader.header.flags & JITDUMP_FLAG_ARCH_TIMESTAMP)
        return format_text("its dump is on another clock, the processor's; unset "
                           "JITDUMP_USE_ARCH_TIMESTAMP and %s",
                           record_again);

    /* The other monotonic clocks are close enough to pass this test, and still wrong. */
    uint64_t first = first_timestamp(&reader);
    bool fits = !first || (first >= process->start_time && first <= process->last_time + slack);
    bool is_wall_clock = attr->clockid == CLOCK_REALTIME || attr->clockid == CLOCK_TAI;
    if (attr->clockid != CLOCK_MONOTONIC && !(is_wall_clock && fits && process->start_time))
        return format_text("it was recorded on another clock (-k %d) than the dump's "
                           "CLOCK_MONOTONIC; %s",
                           attr->clockid, record_again);
    if (reader.header.pid != pid_of_dump(marker->path) && reader.header.pid != marker->pid)
        return format_text("its dump %s is from another run, of process %u; %s", marker->path,
                           reader.header.pid, record_again);
    if (!fits && check->is_as_recorded)
        return format_text("its dump %s is on another clock than the samples, as a runtime's is "
                           "in a time namespace; run it outside of one, and %s",
                           marker->path, record_again);
    if (!fits)
        return format_text("its dump %s is from another run, or on another clock: its times lie "
                           "outside the process's; %s",
                           marker->path, record_again);
    return NULL;
}

static const char *cause_for(const struct process *process, const struct process *dumper)
{
    if (!dumper && process->perf_map.spans.count)
        return "the recording shows no jitdump of it, and its perf map does not name that code: it "
               "has no line for it, or the code is in a file's memory, where perf reads no map";
    if (!dumper)
        return "the recording shows no jitdump of it; if no output was switched on, set "
               "JITSYM=jitdump, or the runtime's own switch, such as node's --perf-prof";
    if (dumper->dump_problem)
        return dumper->dump_problem;
    if (is_running(process))
        return "it is still running, and may not have flushed its dump yet; inject again after it "
               "ends";
    if (!process->start_time)
        return "its dump has no block there. It began before the recording, so if it was forked "
               "under JITSYM=no-inherit, the blocks of its parent are missing; otherwise that code "
               "was never registered, or the dump was cut short";
    return "its dump has no block there: that code was never registered, or the dump was cut "
           "short. The JIT must add every block before running it, prologues and stubs too";
}

/* A forked child runs its parent's code, and its own dump need not repeat that. */
static const struct process *dumper_of(const struct process *process)
{
    const struct process *dumper = NULL;
    for (; process; process = process->parent) {
        if (process->dump_problem)
            return process;
        if (!dumper && process->dump_path)
            dumper = process;
    }
    return dumper;
}

/* In a file that it mapped, or its parent did. The hook of libjitsym itself does not count. */
static bool has_gdb_hook(const struct processes *processes, const struct process *process)
{
    for (; process; process = process->parent) {
        FOR_EACH (mapping, &processes->mappings) {
            if (mapping->pid != process->pid || is_generated_memory(mapping->path) ||
                process_at(processes, mapping->pid, mapping->time) != process)
                continue;
            const struct hook_file file = read_hook_file(mapping->path);
            if (file.hook.address && !file.has_libjitsym)
                return true;
        }
    }
    return false;
}

static void explain(const struct processes *processes, const struct process *process,
                    const struct process *dumper, bool has_gdb_objects)
{
    const char *cause = cause_for(process, dumper);
    const char *advice = "";
    bool has_hook = has_gdb_hook(processes, process);
    if (has_hook && !has_gdb_objects)
        advice = ". It has gdb's JIT hook, so `jitsym record --gdb-objects` may name that code";
    else if (has_hook && !(dumper && dumper->dump_problem))
        cause = "no object that it had registered with gdb at the time names that code";
    say("%" PRIu64 " sample%s in the generated code of process %" PRIu64 " stay%s unnamed: %s%s",
        process->unnamed, process->unnamed == 1 ? "" : "s", process->pid,
        process->unnamed == 1 ? "s" : "", cause, advice);
}

bool explain_unnamed_samples(const struct processes *processes, bool has_gdb_objects)
{
    bool any_unusable = false;
    size_t named = 0;
    uint64_t others = 0;
    for (size_t i = 0; i < processes->all.count; i++) {
        const struct process *process = processes->all.items + i;
        if (!process->unnamed)
            continue;
        const struct process *dumper = dumper_of(process);
        any_unusable |= dumper && dumper->dump_problem;
        if (named++ < MOST_PROCESSES_NAMED)
            explain(processes, process, dumper, has_gdb_objects);
        else
            others += process->unnamed;
    }
    if (others)
        say("so do %" PRIu64 " more, in %zu other processes", others, named - MOST_PROCESSES_NAMED);
    return any_unusable;
}
