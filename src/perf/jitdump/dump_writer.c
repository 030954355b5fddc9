#include "perf/jitdump/dump_writer.h"

#include "perf/jitdump/jitdump_format.h"
#include "util/buffer.h"
#include "util/host_memory.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* A window is as large as the file, so that a killed process leaves few zeros behind. */
    SMALLEST_WINDOW = 4 << 10,
    LARGEST_WINDOW = 4 << 20,
    USUAL_RECORDS_SIZE = 512 /* of one block */
};

static void unmap_window(struct dump_writer *writer)
{
    if (writer->window.memory)
        jitsym__prefault_unmap(&writer->prefault, writer->window.memory, writer->window.size);
    writer->window = (struct window){0};
}

/* Leaves no window, a descriptor that is ours, and in *end the place where the records end. */
static int leave_window(struct dump_writer *writer, uint64_t *end)
{
    int error = jitsym__held_file_check(&writer->file);
    *end = writer->window.memory ? writer->window.offset + writer->window.used : writer->file.size;
    unmap_window(writer);
    return error;
}

int jitsym__dump_writer_complete(struct dump_writer *writer)
{
    if (writer->spool.slot)
        return jitsym__spool_flush(&writer->spool, &writer->file);
    if (!writer->window.memory)
        return 0;
    uint64_t end;
    int error = leave_window(writer, &end);
    return error ? error : jitsym__held_file_cut(&writer->file, end);
}

/* Maps the room for at least `size` more bytes of records, from `end` on. */
static bool map_window(struct dump_writer *writer, uint64_t end, size_t size)
{
    uint64_t offset = end & -(uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = jitsym__held_file_limit(&writer->file);
    uint64_t step = SMALLEST_WINDOW;
    while (step < end && step < LARGEST_WINDOW)
        step *= 2;
    uint64_t window_end = align_up(end + size, step);
    window_end = window_end < limit ? window_end : limit;
    /* Without its blocks allocated, a store into the window would be SIGBUS on a full disk. */
    if (window_end < end + size ||
        fallocate(writer->file.fd, 0, (off_t)end, (off_t)(window_end - end)))
        return false;
    void *memory = mmap(NULL, window_end - offset, PROT_READ | PROT_WRITE, MAP_SHARED,
                        writer->file.fd, (off_t)offset);
    if (memory == MAP_FAILED)
        return false;
    jitsym__prefault_request(&writer->prefault, memory, window_end - offset);
    writer->window = (struct window){memory, offset, window_end - offset, end - offset, false};
    return true;
}

/* While it is copied, the first record claims to run past the file's end, as a cut one does. */
static void copy_records(struct dump_writer *writer, const unsigned char *records, size_t size)
{
    const size_t size_start = offsetof(struct jitdump_prefix, total_size);
    const size_t size_end = size_start + sizeof(uint32_t);
    unsigned char *to = writer->window.memory + writer->window.used;
    uint32_t past_the_end = writer->window.size - writer->window.used + 1;

    memcpy(to + size_start, &past_the_end, sizeof past_the_end);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to, records, size_start);
    memcpy(to + size_end, records + size_end, size - size_end);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to + size_start, records + size_start, sizeof(uint32_t));
    writer->window.used += size;
    /* The window is cold, and the next record would wait for it while it holds the lock. */
    for (size_t ahead = 0; ahead < USUAL_RECORDS_SIZE; ahead += CACHE_LINE)
        __builtin_prefetch(to + size + ahead, true);
}

static int move_window(struct dump_writer *writer, size_t size)
{
    uint64_t end;
    int error = leave_window(writer, &end);
    if (error || map_window(writer, end, size))
        return error;
    writer->window.is_refused = true;
    return jitsym__held_file_cut(&writer->file, end);
}

int jitsym__dump_writer_append(struct dump_writer *writer, const void *records, size_t size)
{
    if (writer->spool.slot)
        return jitsym__spool_append(&writer->spool, &writer->file, records, size);
    if (!writer->is_mapped)
        return jitsym__held_file_append(&writer->file, records, size);
    bool needs_room =
        !writer->window.is_refused && writer->window.size - writer->window.used < size;
    int error = needs_room ? move_window(writer, size) : 0;
    if (error)
        return error;
    if (writer->window.is_refused)
        return jitsym__held_file_append(&writer->file, records, size);
    copy_records(writer, records, size);
    return 0;
}

void jitsym__dump_writer_abandon(struct dump_writer *writer)
{
    writer->prefault.state = 0; /* a thread that was at work on it is the parent's */
    unmap_window(writer);
    jitsym__spool_leave(&writer->spool);
    jitsym__held_file_close(&writer->file);
}
