#include "tool/report/gather.h"

#include "tool/common/progress.h"
#include "tool/common/safe_files.h"
#include "tool/inject/call_targets.h"
#include "tool/inject/original_addresses.h"
#include "tool/report/samples.h"
#include "tool/report/translations.h"

#include <unistd.h>

/* Static, as the profile points into it until the command ends. */
static struct {
    struct perf_data data;
    struct processes processes;
    struct host_code host;
    struct loaded_dump lone_dump;
    struct symbol_files symbols;
} sources;

static bool is_jitdump(struct cursor contents)
{
    uint32_t magic = take_u32(&contents);
    return magic == JITDUMP_MAGIC || magic == __builtin_bswap32(JITDUMP_MAGIC);
}

static void read_lone_dump(struct profile *profile, const char *path, struct cursor contents)
{
    struct dump_reader *reader = &sources.lone_dump.reader;
    begin_dump(reader, contents);
    if (reader->damage)
        die(EXIT_BAD_INPUT, "%s: %s", path, reader->damage);
    for (struct dump_record record;
         next_record(reader, &record) && record.prefix.id != JIT_CODE_CLOSE;) {
        show_progress("reading the dump", record.offset, bytes_left(&contents));
        if (record.prefix.id == JIT_CODE_LOAD)
            append(
                &profile->dumps.blocks,
                (struct loaded_block){&sources.lone_dump, .records = claim_load(reader, &record)});
        else if (is_flush_record(&record))
            append(&profile->dumps.flush_times, record.prefix.timestamp);
    }
    profile->dumps.any_damaged = report_dump(reader, path, 0);
}

/* Those that named the recording's code when it was injected. */
static void add_earlier_symbol_files(struct profile *profile, const word_vector *arguments)
{
    FOR_EACH (argument, arguments) {
        char *path = format_text("%s", *argument);
        char *bias = strstr(path, "@0x");
        if (bias)
            *bias = '\0';
        if (access(path, R_OK) == 0 || access(*argument, R_OK) == 0)
            add_symbol_file(&sources.symbols, *argument);
        else
            append(&profile->notes, format_text("the names of %s are left out, since it has gone; "
                                                "give its place with --symbols",
                                                path));
        free(path);
    }
}

static void read_recording(struct profile *profile, const struct report_input *input)
{
    struct dumps *dumps = &profile->dumps;
    dumps->recording_time = open_recording(&sources.data, input->path);
    word_vector symbol_files = {0};
    const char *failure = restore_original_addresses(&sources.data, &symbol_files);
    if (failure)
        die(EXIT_BAD_INPUT, "%s: %s", input->path, failure);
    if (!input->symbol_files.count)
        add_earlier_symbol_files(profile, &symbol_files);
    vector_free(&symbol_files);

    dumps->source_folder = dumps->folders[1] = folder_of(input->path);
    dumps->folders[0] = input->dump_folder ? input->dump_folder : dumps->folders[1];
    find_processes(&sources.processes, &sources.data, input->path);
    load_dumps(dumps, &sources.processes, &sources.data);
    group_unnamed_blocks(dumps, &sources.processes);
    FOR_EACH (process, &sources.processes.all) {
        if (process->dump_problem)
            append(&profile->notes, format_text("the blocks of process %u are left out: %s",
                                                (unsigned)process->pid, process->dump_problem));
    }
}

static void note_missing_samples(struct profile *profile)
{
    const struct evidence *evidence = &profile->evidence;
    if (!evidence->has_samples) {
        append(&profile->notes, "there are no samples, so no shares of time; record some with "
                                "`jitsym record -g -- PROGRAM`");
        return;
    }
    if (!evidence->has_call_chains)
        append(&profile->notes,
               "helpers count as the rest of the emulator; record with -g to tell them apart");
    if (!evidence->has_kernel)
        append(&profile->notes, "the kernel was not sampled; record as root, without :u or "
                                "--all-user, to include it");
    if (evidence->has_lost_addresses)
        append(&profile->notes,
               "samples are known only by function, as they were named by an older "
               "jitsym or in another way; record again with `jitsym record`");
}

static void note_missing_translations(struct profile *profile)
{
    if (!profile->translations.count)
        append(&profile->notes, "there is no jitdump with blocks, so no opcodes, blocks or cache; "
                                "record with `jitsym record`");
    else if (!profile->evidence.has_texts)
        append(&profile->notes,
               "there are no opcodes; they need guest PCs and options.disassemble from the "
               "emulator, and `jitsym record` or JITSYM=report, which also marks flushes");
}

void gather_profile(struct profile *profile, const struct report_input *input)
{
    struct cursor contents;
    bool is_dump = !map_input(input->path, &contents) && is_jitdump(contents);
    if (is_dump)
        read_lone_dump(profile, input->path, contents);
    else
        read_recording(profile, input);
    FOR_EACH (argument, &input->symbol_files)
        add_symbol_file(&sources.symbols, *argument);

    count_translations(profile, &sources.symbols);
    if (!is_dump) {
        sources.host = (struct host_code){&sources.data, &sources.processes,
                                          profile->dumps.recording_time, .notes = &profile->notes};
        index_host_code(&sources.host);
        count_samples(profile, &sources.host);
    }
    chart_cache(profile);
    end_progress();
    finish_symbol_files(&sources.symbols);
    note_missing_samples(profile);
    note_missing_translations(profile);
}
