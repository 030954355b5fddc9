#include "tool/inject/dump_loader.h"

#include "perf/perf_outputs.h"
#include "tool/common/progress.h"
#include "tool/common/safe_files.h"
#include "tool/common/tool.h"
#include "tool/inject/diagnosis.h"
#include "util/hash.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct indexed_block {
    uint64_t code_index, block;
};

typedef VECTOR(struct dump_record) record_vector;

struct loader {
    struct dumps *dumps;
    struct process *process;
    struct loaded_dump *dump;
    struct dump_reader *reader; /* the dump's */
    VECTOR(struct indexed_block) by_index;
    size_t bad_line_blocks;
    bool is_of_objects;
};

typedef VECTOR(char *) path_vector;

/*
 * A container's path means something else here, so try its root and the folders that we know. A
 * second run with the same PID has its dump in a subfolder.
 */
static void list_paths(const struct dumps *dumps, const struct mapping *marker, path_vector *paths)
{
    append(paths, format_text("%s", marker->path));
    append(paths, format_text("/proc/%u/root%s", marker->pid, marker->path));
    for (const char *const *folder = dumps->folders; *folder; folder++) {
        for (const char *end = strchr(marker->path, '/'); end; end = strchr(end + 1, '/'))
            append(paths, format_text("%s%s", *folder, end));
    }
}

static bool is_as_recorded(const struct dumps *dumps, const char *path,
                           const struct mapping *marker)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_ino == marker->inode &&
           time_of_last_write(&status) < dumps->recording_time;
}

static bool fits(const char *path, const struct dump_check *check)
{
    struct cursor contents;
    struct dump_reader reader;
    if (map_input(path, &contents))
        return false;
    begin_dump(&reader, contents);
    char *problem = find_dump_problem(reader, check);
    bool has_none = !problem;
    free(problem);
    return has_none;
}

/* The first dump that fits the recording, else the first that exists, else the recorded path. */
static char *locate(const struct dumps *dumps, const struct dump_check *check)
{
    path_vector paths = {0};
    list_paths(dumps, check->marker, &paths);
    const char *existing = NULL;
    const char *fitting = NULL;
    for (size_t i = 0; !fitting && i < paths.count; i++) {
        const char *path = paths.items[i];
        existing = existing || access(path, F_OK) != 0 ? existing : path;
        fitting = fits(path, check) ? path : NULL;
    }
    existing = existing ? existing : check->marker->path;
    char *found = format_text("%s", fitting ? fitting : existing);
    FOR_EACH (path, &paths)
        free(*path);
    vector_free(&paths);
    return found;
}

static bool is_dump_of_objects(const char *path)
{
    return pid_of_dump(path) && strstr(strrchr(path, '/'), JITDUMP_OF_OBJECTS);
}

/*
 * A runtime may tell gdb of a function and put it into a dump of its own too, as LLVM's MCJIT does.
 * Its object says more, so dumps of objects are read first, and the other load is dropped.
 */
static bool repeats_object(struct loader *loader, const struct dump_load *load)
{
    struct map *known = &loader->dumps->object_functions;
    if (!loader->is_of_objects && !known->count)
        return false;
    const uint64_t place[] = {(uintptr_t)loader->process, load->fields.code_addr,
                              load->fields.code_size};
    uint64_t key = hash_text(hash_words((const char *)place, sizeof place),
                             *load->linkage ? load->linkage : load->name);
    if (!loader->is_of_objects)
        return jitsym__map_get(known, key);
    require_memory(jitsym__map_set(known, key, true));
    return false;
}

static void add_load(struct loader *loader, const struct dump_record *record)
{
    struct loaded_block block = {loader->dump, .records = claim_load(loader->reader, record)};
    struct dump_load load = read_load(loader->reader, block.records);
    if (repeats_object(loader, &load))
        return;
    block.is_called = load.tail.flags & TAIL_CALLED;
    struct indexed_block indexed = {load.fields.code_index, loader->dumps->blocks.count};
    require_memory(indexed.block < NO_BLOCK);
    append(&loader->dumps->blocks, block);
    timeline_add(&loader->process->blocks, record->prefix.timestamp, load.fields.code_addr,
                 load.fields.code_size, indexed.block);
    loader->bad_line_blocks += load.has_bad_lines;
    append(&loader->by_index, indexed);
}

/* After the loads, so that one sort serves every move. */
static void add_moves(struct loader *loader, const record_vector *records)
{
    if (records->count)
        vector_sort(&loader->by_index, compare_addresses);
    for (size_t i = 0; i < records->count; i++) {
        const struct dump_record *record = records->items + i;
        struct jitdump_move move = read_move(record);
        if (!move.new_code_addr) {
            timeline_add(&loader->process->blocks, record->prefix.timestamp, move.old_code_addr,
                         move.code_size, NO_BLOCK);
            continue;
        }
        const struct indexed_block *moved =
            vector_last_at_or_below(&loader->by_index, move.code_index);
        if (!moved || moved->code_index != move.code_index)
            continue;
        struct dump_load load =
            read_load(loader->reader, loaded_block(loader->dumps, moved->block)->records);
        timeline_add(&loader->process->blocks, record->prefix.timestamp, move.new_code_addr,
                     load.fields.code_size, moved->block);
    }
}

static void read_blocks(struct loader *loader)
{
    struct dump_reader *reader = loader->reader;
    record_vector moves = {0};
    for (struct dump_record record;
         next_record(reader, &record) && record.prefix.id != JIT_CODE_CLOSE;) {
        show_progress("reading the dump", record.offset, reader->rest.end - reader->start);
        struct source_part part;
        if (record.prefix.id == JIT_CODE_LOAD)
            add_load(loader, &record);
        else if (record.prefix.id == JIT_CODE_MOVE)
            append(&moves, record);
        else if (read_source_part(&record, &part))
            add_source_part(&loader->dump->sources, &part);
        else if (is_flush_record(&record))
            append(&loader->dumps->flush_times, record.prefix.timestamp);
    }
    add_moves(loader, &moves);
    vector_free(&moves);
    vector_free(&loader->by_index);
}

static void load_dump(struct dumps *dumps, struct process *process, const struct mapping *marker,
                      const struct perf_event_attr *attr)
{
    struct dump_check check = {marker, process, attr, false};
    char *path = locate(dumps, &check);
    check.is_as_recorded = is_as_recorded(dumps, path, marker);
    process->dump_path = marker->path;
    struct cursor contents;
    const char *failure = map_input(path, &contents);
    char *problem = NULL;
    if (failure) {
        problem = describe_missing_dump(path, failure);
    } else if (bytes_left(&contents) >= sizeof(struct jitdump_header) || !is_running(process)) {
        struct loaded_dump *dump = allocate(1, sizeof *dump);
        dump->sources.folder = dumps->source_folder;
        struct loader loader = {dumps, process, dump, .reader = &dump->reader,
                                .is_of_objects = is_dump_of_objects(marker->path)};
        begin_dump(loader.reader, contents);
        problem = find_dump_problem(*loader.reader, &check);
        if (!problem) {
            read_blocks(&loader);
            append(&dumps->markers, (uintptr_t)marker->event);
        }
        dumps->any_damaged |= report_dump(loader.reader, path, loader.bad_line_blocks);
    }
    /* A process may have a dump for each thread, and a good one must not hide a bad one. */
    if (problem) {
        free(process->dump_problem);
        process->dump_problem = problem;
    }
    free(path);
}

static bool is_library(const char *path)
{
    char magic[SELFMAG] = {0};
    int fd = *path == '/' && !strstr(path, "/" IMAGE_PREFIX) && !is_generated_memory(path)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return false;
    bool is_elf = read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(fd);
    return is_elf;
}

static bool has_blocks(const struct process *process)
{
    while (process && !process->blocks.spans.count)
        process = process->parent;
    return process;
}

static void load_dumps_of_kind(struct dumps *dumps, struct processes *processes,
                               const struct perf_data *data, bool of_objects)
{
    FOR_EACH (mapping, &processes->mappings) {
        if (!pid_of_dump(mapping->path) || is_dump_of_objects(mapping->path) != of_objects)
            continue;
        struct process *process = process_at(processes, mapping->pid, mapping->time);
        if (!process->dump_path || strcmp(process->dump_path, mapping->path) != 0)
            load_dump(dumps, process, mapping, data->attrs);
    }
}

void load_dumps(struct dumps *dumps, struct processes *processes, const struct perf_data *data)
{
    load_dumps_of_kind(dumps, processes, data, true);
    load_dumps_of_kind(dumps, processes, data, false);
    jitsym__map_free(&dumps->object_functions);
    vector_sort(&dumps->markers, compare_addresses);

    const struct mapping *mappings = processes->mappings.items;
    size_t count = processes->mappings.count;
    /* Only a library hides older blocks. The kernel reports a cache again at each mprotect. */
    for (size_t i = 0; i < count; i++) {
        struct process *process = process_at(processes, mappings[i].pid, mappings[i].time);
        if (has_blocks(process) && is_library(mappings[i].path))
            timeline_add(&process->blocks, mappings[i].time, mappings[i].start, mappings[i].size,
                         NO_BLOCK);
    }
    for (size_t i = 0; i < processes->all.count; i++)
        timeline_index(&processes->all.items[i].blocks);
}
