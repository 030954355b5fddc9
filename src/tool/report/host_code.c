#include "tool/report/host_code.h"

#include "perf/perf_outputs.h"
#include "tool/common/safe_files.h"
#include "tool/report/host_file.h"
#include "util/hash.h"
#include "util/text.h"

struct host_mapping {
    uint64_t bias; /* an address, less its offset in the file */
    uint32_t file;
};

struct mapped_file {
    const char *path;
    enum code_kind kind;
    bool is_read;
    host_function_vector functions;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static enum code_kind kind_of_file(const char *path)
{
    const char *name = last_part_of(path);
    /* The files of an injection, of the image, and of `perf inject -j`. */
    if (strstr(path, "/jit-code-") || starts_with(name, IMAGE_PREFIX) ||
        starts_with(name, "jitted-"))
        return CODE_NAMED_ELSEWHERE;
    if (starts_with(name, "libjitsym.so"))
        return CODE_LIBRARY;
    return is_generated_memory(path) ? CODE_UNDESCRIBED : CODE_NATIVE;
}

static uint32_t number_of_file(struct host_code *code, const char *path)
{
    uint64_t key = hash_text(EMPTY_HASH, path);
    if (!jitsym__map_get(&code->file_numbers, key)) {
        append(&code->files, (struct mapped_file){path, .kind = kind_of_file(path)});
        require_memory(jitsym__map_set(&code->file_numbers, key, code->files.count));
    }
    return jitsym__map_get(&code->file_numbers, key) - 1;
}

void index_host_code(struct host_code *code)
{
    const struct processes *processes = code->processes;
    code->timelines = allocate(processes->all.count + 1, sizeof *code->timelines);
    FOR_EACH (mapping, &processes->mappings) {
        const struct process *process = process_at(processes, mapping->pid, mapping->time);
        timeline_add(&code->timelines[process - processes->all.items], mapping->time,
                     mapping->start, mapping->size, code->mappings.count);
        append(&code->mappings, (struct host_mapping){mapping->start - mapping->file_offset,
                                                      number_of_file(code, mapping->path)});
    }
    for (size_t i = 0; i < processes->all.count; i++)
        timeline_index(&code->timelines[i]);
}

/* perf keeps a copy of each sampled file, which outlasts a new build. */
static bool read_from_perfs_cache(struct mapped_file *file, struct cursor build_id)
{
    const char *home = getenv("HOME");
    char *path = format_text("%s/.debug/.build-id/", home ? home : "");
    for (const unsigned char *byte = build_id.at; byte < build_id.end; byte++) {
        char *longer = format_text("%s%02x%s", path, *byte, byte == build_id.at ? "/" : "");
        free(path);
        path = longer;
    }
    char *copy = format_text("%s/elf", path);
    bool is_read = read_host_functions(copy, build_id, &file->functions);
    free(copy);
    free(path);
    return is_read;
}

static bool read_as_recorded(const struct host_code *code, struct mapped_file *file)
{
    struct cursor build_id = recorded_build_id(code->data, file->path);
    struct stat status;
    if (file->kind == CODE_NAMED_ELSEWHERE)
        return read_host_functions(file->path, (struct cursor){0}, &file->functions);
    if (bytes_left(&build_id))
        return read_host_functions(file->path, build_id, &file->functions) ||
               read_from_perfs_cache(file, build_id);
    return stat(file->path, &status) == 0 && time_of_last_write(&status) <= code->recording_time &&
           read_host_functions(file->path, build_id, &file->functions);
}

static const struct host_mapping *mapping_at(const struct host_code *code,
                                             const struct process *process, uint64_t address,
                                             uint64_t time)
{
    for (; process; time = process->start_time, process = process->parent) {
        const struct span *span =
            timeline_find(&code->timelines[process - code->processes->all.items], address, time);
        if (span)
            return &code->mappings.items[span->value];
    }
    return NULL;
}

struct host_place find_host_place(struct host_code *code, const struct process *process,
                                  uint64_t address, uint64_t time)
{
    const struct host_mapping *mapping = mapping_at(code, process, address, time);
    if (!mapping)
        return (struct host_place){CODE_NATIVE, "[unknown]", UINT32_MAX};
    struct mapped_file *file = &code->files.items[mapping->file];
    /* Such as [vdso] has no file. */
    bool has_file = file->kind != CODE_UNDESCRIBED && *file->path == '/';
    if (has_file && !file->is_read && !read_as_recorded(code, file))
        append(code->notes, format_text("%s is missing or has changed, so its functions are not "
                                        "told apart; put it back, or record again",
                                        file->path));
    file->is_read = true;

    uint64_t offset = address - mapping->bias;
    struct host_function *function = vector_last_at_or_below(&file->functions, offset);
    if (!function || offset >= function->end)
        return (struct host_place){file->kind, last_part_of(file->path), mapping->file};
    const char *name = jitsym__name_readable(&function->name);
    require_memory(name);
    bool is_library = file->kind == CODE_NATIVE && function->is_library;
    return (struct host_place){is_library ? CODE_LIBRARY : file->kind, name, mapping->file};
}
