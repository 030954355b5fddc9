#include "tool/inject/injection.h"

#include "tool/common/progress.h"
#include "tool/common/safe_files.h"
#include "tool/common/tool.h"
#include "tool/inject/added_mappings.h"
#include "tool/inject/call_targets.h"
#include "tool/inject/code_file.h"
#include "tool/inject/diagnosis.h"
#include "tool/inject/original_addresses.h"
#include "tool/inject/sample.h"
#include "util/host.h"
#include "util/ranges.h"

enum {
    FILES_IN_A_COMMAND = 256
};

/* Static, as it lives until the command ends. */
static struct job {
    struct perf_data data;
    struct processes processes;
    struct dumps dumps;
    struct code_files code;
    uint64_t base; /* where the code files seem mapped */
    char *folders[2];
    struct original_addresses originals;

    /* Of the sample in hand. */
    struct process *process;
    uint64_t number, time;
    unsigned char copy[UINT16_MAX];
} job;

/* A return address may be just past its block, so it belongs to the byte before it. */
static const struct span *span_for(uint64_t address, enum address_role role)
{
    const struct span *span =
        role == ADDRESS_ON_STACK ? block_at(job.process, address - 1, job.time) : NULL;
    return span ? span : block_at(job.process, address, job.time);
}

/* A return address on AArch64 may be signed, and perf's unwinder would stop at that. */
static uint64_t without_signature(uint64_t address, enum address_role role)
{
    uint64_t plain = address & host_address_mask();
    return plain != address && role == ADDRESS_ON_STACK && plain % sizeof(uint32_t) == 0 &&
                   is_executable_at(job.process, plain, job.time)
               ? plain
               : address;
}

static void mark_block(void *unused, size_t offset, uint64_t address, enum address_role role)
{
    (void)unused;
    (void)offset;
    address = without_signature(address, role);
    const struct span *span = span_for(address, role);
    if (span)
        loaded_block(&job.dumps, span->value)->piece_count = 1;
    else if (role == ADDRESS_SAMPLED && is_unknown_to_perf(job.process, address, job.time))
        job.process->unnamed++;
}

static void redirect(void *copy, size_t offset, uint64_t address, enum address_role role)
{
    address = without_signature(address, role);
    const struct span *span = span_for(address, role);
    if (span) {
        if (role != ADDRESS_ON_STACK)
            note_original_address(&job.originals, job.number, offset, address);
        bool is_after = role == ADDRESS_ON_STACK && address > span->start;
        address = job.base + is_after +
                  address_in_files(&job.code, loaded_block(&job.dumps, span->value),
                                   address - is_after - span->start);
    }
    memcpy((char *)copy + offset, &address, sizeof address);
}

static bool has_saved_link_register(const struct span *span, uint64_t address)
{
    enum {
        AARCH64_LINK_REGISTER = 30
    };
    static step_vector steps;
    const struct loaded_block *block = loaded_block(&job.dumps, span->value);
    const struct dump_load load = read_load(&block->dump->reader, block->records);
    bool is_saved = false;
    steps.count = 0;
    if (!read_frame_steps(&load, &steps))
        return false;
    FOR_EACH (step, &steps) {
        if (step->reg == AARCH64_LINK_REGISTER && step->host_offset <= address - span->start)
            is_saved = step->rule == JITSYM_FRAME_SAVED;
    }
    return is_saved;
}

/*
 * perf adds the link register to a stack where it takes the innermost function for a leaf. With
 * libunwind it does so for every frame that is not based on the stack pointer, and shows a caller
 * that is left over from an earlier call. It adds no 0.
 */
static void clear_stale_link_register(const struct event *event)
{
    if (!job.process || event->header.type != PERF_RECORD_SAMPLE || !event->attr->sample_regs_user)
        return;
    const struct sample_stack stack = read_sample_stack(event);
    const struct span *span =
        stack.link_offset ? block_at(job.process, stack.user_address, job.time) : NULL;
    if (span && has_saved_link_register(span, stack.user_address))
        memset(job.copy + stack.link_offset, 0, sizeof stack.link_register);
}

static void visit_sample(const struct event *event, address_visitor *visit)
{
    job.process = process_at(&job.processes, event->pid, event->time);
    job.time = event->time;
    if (job.process)
        visit_addresses(event, visit, job.copy);
}

static void mark_sampled_blocks(void)
{
    struct cursor events = events_of(&job.data);
    for (struct event event; next_event(&job.data, &events, &event);) {
        show_progress("finding sampled blocks", event.start - job.data.file.at,
                      bytes_left(&job.data.file));
        if (has_addresses(&event))
            visit_sample(&event, mark_block);
    }
}

static uint64_t unused_address(uint64_t size)
{
    uint64_t base = sizeof(void *) == 8 ? UINT64_C(0x200000000000) : UINT64_C(0x20000000);
    VECTOR(struct range) ranges = {0};
    FOR_EACH (mapping, &job.processes.mappings)
        append(&ranges, (struct range){mapping->start, mapping->start + mapping->size});
    vector_sort(&ranges, compare_addresses);
    for (size_t i = 0; i < ranges.count && ranges.items[i].start < base + size; i++)
        base = ranges.items[i].end > base ? ranges.items[i].end : base;
    vector_free(&ranges);
    return base;
}

static uint64_t write_code_mappings(const struct event *marker, FILE *out)
{
    uint64_t size = 0;
    FOR_EACH (file, &job.code.all) {
        const struct added_mapping mapping = {job.base + file->address, file->size, file->path,
                                              .build_id = file->build_id};
        size += write_added_mapping(marker, &mapping, out);
    }
    return size;
}

static uint64_t write_events(const struct perf_data *data, void *unused, FILE *out)
{
    (void)unused;
    const uint64_t *markers = job.dumps.markers.items;
    size_t marker_count = job.dumps.markers.count;
    size_t next_marker = 0;
    uint64_t growth = 0;
    struct cursor events = events_of(data);
    for (struct event event; next_event(data, &events, &event);) {
        show_progress("writing", event.start - data->file.at, bytes_left(&data->file));
        memcpy(job.copy, event.start, event.header.size);
        if (has_addresses(&event)) {
            visit_sample(&event, redirect);
            clear_stale_link_register(&event);
            job.number++;
        }
        fwrite_unlocked(job.copy, 1, event.header.size, out);
        if (next_marker < marker_count && (uintptr_t)event.start == markers[next_marker]) {
            growth += write_code_mappings(&event, out);
            next_marker++;
        }
    }
    return growth;
}

static void write_recording(const char *folder, const char *path)
{
    struct output_file output = begin_output(folder);
    write_perf_data(&job.data, write_events, NULL, output.stream);
    write_original_addresses(&job.originals, output.stream);
    commit_output(&output, path);
}

/* `perf archive` takes its files from there. Nothing else needs that, so a failure is no matter. */
static void add_to_perfs_cache(void)
{
    for (size_t first = 0; first < job.code.all.count; first += FILES_IN_A_COMMAND) {
        struct buffer list = {0};
        for (size_t i = first; i < job.code.all.count && i < first + FILES_IN_A_COMMAND; i++) {
            /* Relative, since a comma in the folder's name would split the list. */
            put_text(&list, job.code.all.items[i].path + strlen(job.code.folder) + 1);
            put_u8(&list, ',');
        }
        require_memory(!list.failed);
        list.data[list.size - 1] = '\0';
        const char *command[] = {program_from("PERF", "perf"), "buildid-cache", "-a",
                                 (char *)list.data, NULL};
        run_quietly((char **)command, job.code.folder);
        buffer_free(&list);
    }
}

void prepare_injection(const struct injection *injection)
{
    FOR_EACH (argument, &injection->symbol_files) {
        add_symbol_file(&job.code.symbols, *argument);
        note_symbol_file(&job.originals, *argument);
    }
}

int inject(const struct injection *injection)
{
    job.dumps.recording_time = open_recording(&job.data, injection->input);
    char *input_folder = job.folders[0] = folder_of(injection->input);
    char *output_folder = job.folders[1] = folder_of(injection->output);
    job.dumps.folders[0] = injection->dump_folder ? injection->dump_folder : input_folder;
    job.dumps.folders[1] = input_folder;
    job.dumps.source_folder = job.code.folder = output_folder;
    job.code.by_block = injection->by_block;
    job.code.by_module = injection->by_module;

    find_processes(&job.processes, &job.data, injection->input);
    load_dumps(&job.dumps, &job.processes, &job.data);
    group_unnamed_blocks(&job.dumps, &job.processes);
    mark_sampled_blocks();
    write_code_files(&job.code, &job.dumps);
    job.base = unused_address(job.code.size);
    write_recording(output_folder, injection->output);
    if (!injection->skips_cache)
        add_to_perfs_cache();
    end_progress();
    finish_symbol_files(&job.code.symbols);

    bool any_unusable = explain_unnamed_samples(&job.processes, injection->has_gdb_objects);
    free_processes(&job.processes);
    free_perf_data(&job.data);
    if (job.dumps.any_damaged)
        return EXIT_BAD_INPUT;
    return any_unusable ? EXIT_UNUSABLE_DUMP : EXIT_SUCCESS;
}
