#include "perf/perf_outputs.h"

#include "perf/jitdump/dump_records.h"
#include "perf/jitdump/dump_writer.h"
#include "perf/jitdump/jitdump_format.h"
#include "perf/perf_clock.h"
#include "util/host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* All contexts share it. It stays open, and gets no CLOSE record, for any later one. */
static struct {
    struct record_stamp stamp;
    int64_t clock_offset;
    void *marker;
    bool has_failed; /* so that the stop which follows does not report it again */
    bool ends_with_flush;
    struct dump_writer writer;
    /* From prepare to commit: a block's records, and the index that follows theirs. */
    struct buffer records;
    uint64_t next_index;
    VECTOR(size_t) function_ends; /* in the records of an object */
    uint64_t storage[256];        /* for them, if the spool has no room */
} dump;

static int create_in(struct held_file *file, const char *dir)
{
    int length = snprintf(file->path, sizeof file->path, "%s/jit-%u.dump", dir, dump.stamp.pid);
    if (length >= (int)sizeof file->path)
        return -ENAMETOOLONG;
    return jitsym__held_file_open(file, O_RDWR | O_APPEND | O_CREAT | O_EXCL);
}

/* perf knows the dump by its exact name, so when that is taken only the folder can differ. */
static int create(struct held_file *file, const char *dir)
{
    int error = create_in(file, dir);
    if (error != -EEXIST)
        return error;
    char subfolder[PATH_MAX];
    if (snprintf(subfolder, sizeof subfolder, "%s/jitsym-XXXXXX", dir) >= (int)sizeof subfolder)
        return -ENAMETOOLONG;
    return mkdtemp(subfolder) ? create_in(file, subfolder) : -errno;
}

/* perf learns of the dump from an executable mapping of it, which `perf record -p` needs live. */
static int map_marker(const struct held_file *file, const struct logger *log)
{
    void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file->fd, 0);
    if (page == MAP_FAILED && (errno == EPERM || errno == EACCES)) {
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "%s cannot be mapped executable%s: record with `perf record -d`, or set "
                    "JITSYM=dir=PATH",
                    file->path,
                    jitsym__held_file_is_noexec(file->path) ? " in a noexec folder" : "");
        page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file->fd, 0);
    }
    if (page == MAP_FAILED)
        return -errno;
    dump.marker = page;
    return 0;
}

static int write_header(struct held_file *file)
{
    const struct jitdump_header header =
        dump_header(dump.stamp.pid, perf_clock_now(dump.clock_offset));
    return jitsym__held_file_append(file, &header, sizeof header);
}

static void jitdump_let_go(void)
{
    if (dump.marker)
        munmap(dump.marker, 1);
    dump.marker = NULL;
    jitsym__dump_writer_abandon(&dump.writer);
}

static int jitdump_fail(const struct output *output, int error)
{
    dump.has_failed = true;
    return LOG_FAILURE(&output->settings->log, -EIO, "the jitdump is off: %s: %s",
                       dump.writer.file.path, jitsym__held_file_error(error));
}

static int jitdump_start(struct output *output)
{
    const struct settings *settings = output->settings;
    struct held_file *file = &dump.writer.file;
    if (file->is_open)
        return 0;
    dump.stamp = (struct record_stamp){.pid = getpid()};
    dump.clock_offset = jitsym__perf_clock_offset();
    dump.writer.is_mapped = settings->flags & JITSYM_MAPPED;
    file->cap = settings->max_file_size;
    int error = create(file, settings->dir);
    if (error)
        return jitdump_fail(output, error);
    error = write_header(file);
    if (!error)
        error = map_marker(file, &settings->log);
    if (error) {
        jitdump_let_go();
        unlink(file->path);
        return jitdump_fail(output, error);
    }
    if (!(settings->flags & JITSYM_IGNORE_ENV))
        jitsym__spool_join(&dump.writer.spool, file);
    return 0;
}

static uint32_t thread_id(void)
{
    static _Thread_local struct {
        uint32_t pid, tid;
    } cached;
    if (cached.pid != dump.stamp.pid) {
        cached.pid = dump.stamp.pid;
        cached.tid = (pid_t)syscall(SYS_gettid);
    }
    return cached.tid;
}

void jitsym__jitdump_prefault(void)
{
    jitsym__prefault_work(&dump.writer.prefault);
}

/* Without memory the text waits for the next block that names it. */
static int append_source_records(struct source *source, uint64_t address)
{
    if (source->in_dump.pid != dump.stamp.pid)
        source->in_dump = (struct written_part){dump.stamp.pid, 0};
    if (source->in_dump.size == source->text.size)
        return 0;
    struct buffer record = {0};
    jitsym__dump_records_put_source(&record, address, source, source->in_dump.size, &dump.stamp);
    int error =
        record.failed ? 0 : jitsym__dump_writer_append(&dump.writer, record.data, record.size);
    if (!record.failed && !error)
        source->in_dump.size = source->text.size;
    buffer_free(&record);
    return error;
}

static int append_sources(const struct sources *sources, const struct block *block)
{
    int error = 0;
    uint32_t previous = 0;
    for (size_t i = 0; !error && i < block_file_count(block); i++) {
        uint32_t file = block_file_at(block, i);
        if (!file || file == previous)
            continue;
        previous = file;
        struct source *source = jitsym__sources_find(sources, block_file(block, file));
        error = source ? append_source_records(source, block->start) : 0;
    }
    return error;
}

static void jitdump_cancel(struct output *output)
{
    (void)output;
    buffer_free(&dump.records);
}

/* This copies the code before a debugger has heard of it, and has put breakpoints in it. */
static int jitdump_prepare(struct output *output, const struct change *change)
{
    if (!change->added)
        return 0; /* a later load at the same address replaces an earlier one */
    /* A child that repeats nothing of its parent's has no file until now. */
    int error = dump.writer.file.is_open ? 0 : jitdump_start(output);
    if (error)
        return error;
    const struct settings *settings = output->settings;
    dump.stamp.timestamp = perf_clock_now(dump.clock_offset);
    dump.stamp.tid = thread_id();
    /* A block's sources go before it, so its records cannot be put in their place yet. */
    bool goes_in_place = dump.writer.spool.slot && !settings->sources->total_size;
    dump.records = goes_in_place ? jitsym__spool_room(&dump.writer.spool) : BUFFER_IN(dump.storage);
    const struct record_options options = {.repeats = change->reread || change->moved,
                                           .has_unwinding =
                                               !(settings->flags & JITSYM_NO_UNWINDING),
                                           .follows_flush = dump.ends_with_flush,
                                           .texts = change->texts};
    dump.next_index =
        jitsym__dump_records_put(&dump.records, change->added, change->bytes, options, &dump.stamp);
    if (!dump.records.failed)
        return 0;
    jitdump_cancel(output);
    return -ENOMEM;
}

static int append_records(const struct sources *sources, const struct block *block)
{
    int error = sources->total_size ? append_sources(sources, block) : 0;
    if (!error)
        error = jitsym__dump_writer_append(&dump.writer, dump.records.data, dump.records.size);
    buffer_free(&dump.records);
    return error;
}

static int append_flush(const struct output *output)
{
    if (!(output->settings->flags & JITSYM_FOR_REPORT) || !dump.writer.file.is_open)
        return 0;
    struct buffer record = BUFFER_IN(dump.storage);
    dump.stamp.timestamp = perf_clock_now(dump.clock_offset);
    jitsym__dump_records_put_flush(&record, &dump.stamp);
    dump.ends_with_flush = true;
    int error = jitsym__dump_writer_append(&dump.writer, record.data, record.size);
    return error ? jitdump_fail(output, error) : 0;
}

static int jitdump_commit(struct output *output, const struct change *change)
{
    if (!change->added)
        return change->flush ? append_flush(output) : 0;
    dump.ends_with_flush = false;
    dump.stamp.next_index = dump.next_index;
    bool are_in_place = !dump.records.on_heap && dump.records.data != (void *)dump.storage;
    int error = are_in_place
                    ? jitsym__spool_fill(&dump.writer.spool, &dump.writer.file, dump.records.size)
                    : append_records(output->settings->sources, change->added);
    return error ? jitdump_fail(output, error) : 0;
}

static void jitdump_cancel_object(struct output *output, const struct object_change *change)
{
    (void)change;
    jitdump_cancel(output);
    vector_free(&dump.function_ends);
}

static int jitdump_prepare_object(struct output *output, const struct object_change *change)
{
    int error = jitdump_start(output);
    if (error)
        return error;
    dump.stamp.timestamp = perf_clock_now(dump.clock_offset);
    dump.stamp.tid = thread_id();
    struct record_stamp stamp = dump.stamp;
    struct record_options options = {.has_unwinding =
                                         !(output->settings->flags & JITSYM_NO_UNWINDING),
                                     .follows_flush = dump.ends_with_flush};
    dump.records = (struct buffer){0};
    for (struct function_change each = {0}; next_function_change(change, &each);) {
        stamp.next_index = jitsym__dump_records_put(&dump.records, each.change.added,
                                                    each.change.bytes, options, &stamp);
        vector_push(&dump.function_ends, dump.records.size);
        options.follows_flush = false;
    }
    dump.next_index = stamp.next_index;
    if (!dump.records.failed && !dump.function_ends.failed)
        return 0;
    jitdump_cancel_object(output, change);
    return -ENOMEM;
}

/* Function by function, since a source must come right before the first block that names it. */
static int jitdump_commit_object(struct output *output, const struct object_change *change)
{
    const struct sources *sources = output->settings->sources;
    dump.ends_with_flush = false;
    dump.stamp.next_index = dump.next_index;
    int error = 0;
    for (size_t i = 0, start = 0; !error && i < dump.function_ends.count; i++) {
        size_t end = dump.function_ends.items[i];
        if (sources->total_size)
            error = append_sources(sources, change->object->functions.items[i]);
        if (!error)
            error =
                jitsym__dump_writer_append(&dump.writer, dump.records.data + start, end - start);
        start = end;
    }
    jitdump_cancel_object(output, change);
    return error ? jitdump_fail(output, error) : 0;
}

static int jitdump_complete(struct output *output)
{
    int error = jitsym__dump_writer_complete(&dump.writer);
    return error ? jitdump_fail(output, error) : 0;
}

static void jitdump_stop(struct output *output, const struct index *blocks)
{
    (void)blocks;
    if (dump.has_failed)
        jitsym__dump_writer_complete(&dump.writer);
    else
        jitdump_complete(output);
    dump.has_failed = false;
}

static bool jitdump_resumes_in_child(struct output *output)
{
    return !(output->settings->flags & JITSYM_NO_INHERIT);
}

const struct output_type jitsym__jitdump_output = {
    .bit = JITSYM_JITDUMP,
    .name = "the jitdump",
    .size = sizeof(struct output),
    .needs_code = true,
    .takes_rereads = true,
    .start = jitdump_start,
    .stop = jitdump_stop,
    .prepare = jitdump_prepare,
    .cancel = jitdump_cancel,
    .commit = jitdump_commit,
    .prepare_object = jitdump_prepare_object,
    .cancel_object = jitdump_cancel_object,
    .commit_object = jitdump_commit_object,
    .sync = jitdump_complete,
    .forget_parent = jitdump_let_go,
    .resumes_in_child = jitdump_resumes_in_child,
};
