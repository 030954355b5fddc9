/* The process's one jit-PID.dump. It stays open, and gets no CLOSE, for any later context. */
#include "perf/jitdump.h"

#include "core/host.h"
#include "perf/jitdump_format.h"
#include "perf/records.h"
#include "perf/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static struct held_file file;
static const struct dump_writer *writer;
static void *marker;
static struct record_stamp stamp;

/* From prepare to commit or cancel. */
static unsigned char pending_storage[16384];
static struct buffer pending;

static uint64_t monotonic_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static int create_in(const char *dir)
{
    int length = snprintf(file.path, sizeof file.path, "%s/jit-%u.dump", dir, stamp.pid);
    if (length >= (int)sizeof file.path)
        return -ENAMETOOLONG;
    return jitsym__held_open(&file, O_RDWR | O_APPEND | O_CREAT | O_EXCL);
}

/* perf knows the dump by its exact name, so when that is taken only the folder can differ. */
static int create(const char *dir)
{
    int error = create_in(dir);
    if (error != -EEXIST)
        return error;
    char subfolder[PATH_MAX];
    if (snprintf(subfolder, sizeof subfolder, "%s/jitsym-XXXXXX", dir) >= (int)sizeof subfolder)
        return -ENAMETOOLONG;
    return mkdtemp(subfolder) ? create_in(subfolder) : -errno;
}

/* perf learns of the dump from an executable mapping of it, which `perf record -p` needs live. */
static int map_marker(const struct logger *log)
{
    void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file.fd, 0);
    if (page == MAP_FAILED && (errno == EPERM || errno == EACCES)) {
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "%s cannot be mapped executable%s: record with `perf record -d`, or set "
                    "JITSYM=dir=PATH",
                    file.path, jitsym__is_noexec(file.path) ? " in a noexec folder" : "");
        page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file.fd, 0);
    }
    if (page == MAP_FAILED)
        return -errno;
    marker = page;
    return 0;
}

static int write_header(void)
{
    const struct jitdump_header header = {
        .magic = JITDUMP_MAGIC,
        .version = JITDUMP_VERSION,
        .total_size = sizeof header,
        .elf_mach = jitsym__host_machine(),
        .pid = stamp.pid,
        .timestamp = monotonic_time(),
    };
    return jitsym__held_append(&file, &header, sizeof header);
}

static void let_go(void)
{
    if (marker)
        munmap(marker, 1);
    marker = NULL;
    if (file.is_open)
        writer->abandon();
    jitsym__held_close(&file);
}

static int report(const struct settings *settings, int error)
{
    return LOG_FAILURE(&settings->log, -EIO, "the jitdump is off: %s: %s", file.path,
                       jitsym__file_error(error));
}

static int open_jitdump(const struct settings *settings)
{
    if (file.is_open)
        return 0;
    stamp = (struct record_stamp){.pid = getpid()};
    file.cap = settings->max_file_size;
    writer = settings->flags & JITSYM_MAPPED ? &jitsym__mapped_writer : &jitsym__direct_writer;
    int error = create(settings->dir);
    if (error)
        return report(settings, error);
    error = write_header();
    if (!error)
        error = map_marker(&settings->log);
    if (!error)
        return 0;
    let_go();
    unlink(file.path);
    return report(settings, error);
}

static uint32_t thread_id(void)
{
    static _Thread_local struct {
        uint32_t pid, tid;
    } cached;
    if (cached.pid != stamp.pid) {
        cached.pid = stamp.pid;
        cached.tid = gettid();
    }
    return cached.tid;
}

static void cancel(void)
{
    buffer_free(&pending);
}

static int prepare(const struct settings *settings, const struct change *change)
{
    if (!change->added)
        return 0; /* a later load at the same address replaces an earlier one */
    /* A child that repeats nothing of its parent's has no file until now. */
    int error = open_jitdump(settings);
    if (error)
        return error;
    stamp.timestamp = monotonic_time();
    stamp.tid = thread_id();
    stamp.repeats = change->reread || change->moved;
    pending = BUFFER_IN(pending_storage);
    jitsym__put_records(&pending, change->added, change->bytes, &stamp);
    if (!pending.failed)
        return 0;
    cancel();
    return -ENOMEM;
}

static int commit(const struct settings *settings, const struct change *change)
{
    if (!change->added)
        return 0;
    int error = writer->append(&file, pending.data, pending.size);
    cancel();
    return error ? report(settings, error) : 0;
}

static int sync_jitdump(const struct settings *settings)
{
    int error = file.is_open ? writer->complete(&file) : 0;
    return error ? report(settings, error) : 0;
}

static void close_jitdump(const struct settings *settings)
{
    sync_jitdump(settings);
}

const struct observer jitsym__jitdump_observer = {
    .output = JITSYM_JITDUMP,
    .name = "the jitdump",
    .needs_code = true,
    .has_files = true,
    .open = open_jitdump,
    .close = close_jitdump,
    .prepare = prepare,
    .cancel = cancel,
    .commit = commit,
    .sync = sync_jitdump,
    .forget_parent = let_go,
};
