#include "tool/inject/processes.h"

#include "tool/common/progress.h"
#include "tool/common/tool.h"
#include "tool/inject/timeline.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    MMAP2_FIELDS_AFTER_INODE = 16
};

uint32_t pid_of_dump(const char *path)
{
    const char *name = strrchr(path, '/');
    if (!name || strncmp(name, "/jit-", strlen("/jit-")) != 0)
        return 0;
    const char *first = name + strlen("/jit-");
    char *end;
    uint32_t pid = isdigit((unsigned char)*first) ? strtoul(first, &end, 10) : 0;
    if (!pid)
        return 0;
    if (*end == '-' && isdigit((unsigned char)end[1]))
        pid = strtoul(end + 1, &end, 10);
    if (*end == '-' || *end == '_')
        end += strcspn(end, ".");
    return strcmp(end, ".dump") == 0 || strcmp(end, ".dump (deleted)") == 0 ? pid : 0;
}

/* As is_anon_memory() and is_no_dso_memory() in perf. */
static bool is_anonymous_memory(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage",
                                           "/SYSV",  "[heap]",    "[stack"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

bool is_generated_memory(const char *path)
{
    return is_anonymous_memory(path) || strncmp(path, "/memfd:", strlen("/memfd:")) == 0 ||
           strncmp(path, "[anon", strlen("[anon")) == 0 ||
           (strstr(path, " (deleted)") && !strstr(path, ".so"));
}

static uint32_t kind_of_memory(const char *path)
{
    if (is_anonymous_memory(path))
        return MAPPED_ANONYMOUS;
    return is_generated_memory(path) ? MAPPED_GENERATED : MAPPED_FILE;
}

static void add_process(struct processes *processes, uint32_t pid, const struct event *start,
                        uint32_t parent)
{
    struct process process = {
        .pid = pid, .start_time = start->time, .start_event = start->start, .parent_pid = parent};
    append(&processes->all, process);
}

static void note_mapping(struct processes *processes, const struct event *event)
{
    struct cursor body = event->body;
    struct mapping mapping = {.pid = take_u32(&body), .time = event->time, .event = event->start};
    take_u32(&body);
    mapping.start = take_u64(&body);
    mapping.size = take_u64(&body);
    mapping.file_offset = take_u64(&body);
    if (event->header.type == PERF_RECORD_MMAP2) {
        take_u64(&body); /* the device */
        mapping.inode = take_u64(&body);
        take_bytes(&body, MMAP2_FIELDS_AFTER_INODE);
    }
    mapping.path = take_string(&body);

    uint16_t misc = event->header.misc;
    if (body.overrun || (misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER ||
        (misc & PERF_RECORD_MISC_MMAP_DATA && !pid_of_dump(mapping.path)))
        return;
    size_t count = processes->mappings.count;
    if (!count || processes->mappings.items[count - 1].pid != mapping.pid)
        add_process(processes, mapping.pid, &(struct event){0}, 0);
    append(&processes->mappings, mapping);
}

static void note_event(struct processes *processes, const struct event *event)
{
    struct cursor body = event->body;
    uint32_t pid = take_u32(&body);
    uint32_t parent = take_u32(&body);
    uint32_t type = event->header.type;
    if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2)
        note_mapping(processes, event);
    /* perf makes up a fork at time 0 for each process that already runs. */
    else if (type == PERF_RECORD_FORK && pid != parent && event->time)
        add_process(processes, pid, event, parent);
    else if (type == PERF_RECORD_COMM && event->header.misc & PERF_RECORD_MISC_COMM_EXEC)
        add_process(processes, pid, event, 0);
}

static int by_pid_and_start(const void *left, const void *right)
{
    const struct process *a = left;
    const struct process *b = right;
    return a->pid != b->pid ? compare_u64(a->pid, b->pid)
                            : compare_u64(a->start_time, b->start_time);
}

struct process *process_at(const struct processes *processes, uint32_t pid, uint64_t time)
{
    const struct process key = {.pid = pid, .start_time = time};
    struct process *found = vector_last_not_above(&processes->all, &key, by_pid_and_start);
    return found && found->pid == pid ? found : NULL;
}

static void link_processes(struct processes *processes)
{
    vector_sort(&processes->all, by_pid_and_start);
    struct process *all = processes->all.items;
    size_t count = processes->all.count;
    for (size_t i = 0; i < count; i++) {
        if (all[i].parent_pid)
            all[i].parent = process_at(processes, all[i].parent_pid, all[i].start_time - 1);
    }
    for (size_t i = 0; i < processes->mappings.count; i++) {
        const struct mapping *mapping = processes->mappings.items + i;
        timeline_add(&process_at(processes, mapping->pid, mapping->time)->mappings, mapping->time,
                     mapping->start, mapping->size, kind_of_memory(mapping->path));
    }
    for (size_t i = 0; i < count; i++)
        timeline_index(&all[i].mappings);
}

static void find_ends(struct processes *processes, const struct perf_data *data)
{
    struct cursor events = events_of(data);
    for (struct event event; next_event(data, &events, &event);) {
        struct process *process = process_at(processes, event.pid, event.time);
        if (!process)
            continue;
        if (event.time > process->last_time)
            process->last_time = event.time;
        if (event.header.type == PERF_RECORD_EXIT) {
            uint32_t pid = take_u32(&event.body);
            take_u32(&event.body);
            process->has_exited |= pid == take_u32(&event.body);
        }
    }
}

void find_processes(struct processes *processes, const struct perf_data *data, const char *path)
{
    struct cursor events = events_of(data);
    for (struct event event; next_event(data, &events, &event);) {
        show_progress("reading the recording", event.start - data->file.at,
                      bytes_left(&data->file));
        note_event(processes, &event);
    }
    if (events.overrun)
        die(EXIT_BAD_INPUT, "%s: damaged at offset %td: impossible event size", path,
            events.at - data->file.at);
    link_processes(processes);
    find_ends(processes, data);
}

void free_processes(struct processes *processes)
{
    for (size_t i = 0; i < processes->all.count; i++) {
        struct process *process = processes->all.items + i;
        timeline_free(&process->mappings);
        timeline_free(&process->blocks);
        timeline_free(&process->perf_map);
        free(process->dump_problem);
    }
    vector_free(&processes->all);
    vector_free(&processes->mappings);
}

const struct span *block_at(const struct process *process, uint64_t address, uint64_t time)
{
    for (; process; time = process->start_time, process = process->parent) {
        const struct span *span = timeline_find(&process->blocks, address, time);
        if (span)
            return span->value != NO_BLOCK ? span : NULL;
    }
    return NULL;
}

bool is_executable_at(const struct process *process, uint64_t address, uint64_t time)
{
    for (; process; time = process->start_time, process = process->parent) {
        if (timeline_find(&process->mappings, address, time))
            return true;
    }
    return false;
}

bool is_unknown_to_perf(struct process *process, uint64_t address, uint64_t time)
{
    for (; process; time = process->start_time, process = process->parent) {
        const struct span *span = timeline_find(&process->mappings, address, time);
        if (!span)
            continue;
        if (span->value == MAPPED_FILE)
            return false;
        if (!process->has_read_perf_map)
            read_perf_map(&process->perf_map, process->pid);
        process->has_read_perf_map = true;
        return span->value != MAPPED_ANONYMOUS || !timeline_find(&process->perf_map, address, 0);
    }
    return false;
}
