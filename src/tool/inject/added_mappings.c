#include "tool/inject/added_mappings.h"

#include "perf/jitdump/jitdump_format.h"
#include "perf/profiler_file.h"
#include "tool/common/safe_files.h"
#include "tool/inject/processes.h"

#include <sys/mman.h>

enum {
    MISC_MMAP_BUILD_ID = 1 << 14 /* newer than some systems' headers */
};

static void put_identity(struct buffer *event, const struct added_mapping *mapping)
{
    if (mapping->build_id) {
        put_u8(event, BUILD_ID_SIZE);
        put_padding(event, 0, sizeof(uint32_t));
        put_bytes(event, mapping->build_id, BUILD_ID_SIZE);
    } else {
        put_u64(event, 0); /* the device */
        put_u64(event, mapping->inode);
        put_u64(event, 0); /* the inode's generation */
    }
}

uint64_t write_added_mapping(const struct event *before, const struct added_mapping *mapping,
                             FILE *out)
{
    struct buffer event = {0};
    struct perf_event_header header = {
        PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | (mapping->build_id ? MISC_MMAP_BUILD_ID : 0), 0};
    put_bytes(&event, &header, sizeof header);
    put_bytes(&event, before->body.at, sizeof(uint32_t));
    put_bytes(&event, before->body.at, sizeof(uint32_t)); /* the first thread has the same id */
    put_u64(&event, mapping->start);
    put_u64(&event, mapping->size);
    put_u64(&event, 0); /* file offset */
    put_identity(&event, mapping);
    put_u32(&event, PROT_READ | PROT_EXEC);
    put_u32(&event, MAP_PRIVATE);
    put_string(&event, mapping->path);
    put_padding(&event, 0, sizeof(uint64_t));
    append_bytes(&event, before->body.end, before->start + before->header.size - before->body.end);

    header.size = event.size;
    patch_bytes(&event, 0, &header, sizeof header);
    fwrite(event.data, 1, event.size, out);
    buffer_free(&event);
    return header.size;
}

struct marker {
    uint64_t place; /* the address of the event that it follows */
    struct added_mapping mapping;
};

typedef VECTOR(struct marker) marker_vector;

/* The fork or the exec, or for a process that was running already, its first mapping. */
static const unsigned char *first_event_of(const struct processes *processes,
                                           const struct process *process)
{
    if (process->start_event)
        return process->start_event;
    FOR_EACH (mapping, &processes->mappings) {
        if (mapping->pid == process->pid)
            return mapping->event;
    }
    return NULL;
}

/* A process that perf has not followed needs none. Nothing is ever mapped at the address. */
static void plan_marker(marker_vector *markers, const struct processes *processes, const char *path)
{
    struct jitdump_header header;
    struct stat status;
    FILE *dump = fopen(path, "re");
    if (!dump)
        return;
    bool is_read = fread(&header, sizeof header, 1, dump) == 1 && fstat(fileno(dump), &status) == 0;
    fclose(dump);
    const struct process *process =
        is_read ? process_at(processes, header.pid, header.timestamp) : NULL;
    const unsigned char *event = process ? first_event_of(processes, process) : NULL;
    if (event)
        append(markers,
               (struct marker){(uintptr_t)event,
                               {SMALLEST_PAGE, SMALLEST_PAGE, path, .inode = status.st_ino}});
}

static uint64_t write_with_markers(const struct perf_data *data, void *context, FILE *out)
{
    const marker_vector *markers = context;
    size_t next = 0;
    uint64_t growth = 0;
    struct cursor events = events_of(data);
    for (struct event event; next_event(data, &events, &event);) {
        fwrite_unlocked(event.start, 1, event.header.size, out);
        for (; next < markers->count && markers->items[next].place == (uintptr_t)event.start;
             next++)
            growth += write_added_mapping(&event, &markers->items[next].mapping, out);
    }
    return growth;
}

void add_dump_markers(const char *recording, const word_vector *dumps)
{
    if (!dumps->count)
        return;
    struct perf_data data;
    struct processes processes = {0};
    marker_vector markers = {0};
    open_recording(&data, recording);
    find_processes(&processes, &data, recording);
    FOR_EACH (dump, dumps)
        plan_marker(&markers, &processes, *dump);
    vector_sort(&markers, compare_addresses);

    char *folder = folder_of(recording);
    struct output_file output = begin_output(folder);
    write_perf_data(&data, write_with_markers, &markers, output.stream);
    commit_output(&output, recording);
    free(folder);
    vector_free(&markers);
    free_processes(&processes);
    munmap((void *)data.file.at, bytes_left(&data.file)); /* frees the old file's room on disk */
    free_perf_data(&data);
}
