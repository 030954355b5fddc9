#include "perf/writer.h"

#include "core/buffer.h"
#include "core/memory.h"
#include "perf/jitdump_format.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static int always_complete(struct held_file *file)
{
    (void)file;
    return 0;
}

static void nothing_to_abandon(void)
{
}

const struct dump_writer jitsym__direct_writer = {jitsym__held_append, always_complete,
                                                  nothing_to_abandon};

enum {
    /* A window is as large as the file, so a process that ends without trimming it wastes little.
     */
    SMALLEST_WINDOW = 4 << 10,
    LARGEST_WINDOW = 4 << 20
};

/* The end of the file: records up to `used`, then zeros. */
static struct window {
    unsigned char *memory;
    uint64_t offset;
    size_t size, used;
    bool is_refused; /* by a limit, a full disk or a file system; plain writes go on */
} window;

static void unmap_window(void)
{
    if (window.memory)
        munmap(window.memory, window.size);
    window = (struct window){0};
}

/* Leaves no window, a descriptor that is ours, and in *end the place where the records end. */
static int leave_window(struct held_file *file, uint64_t *end)
{
    int error = jitsym__held_check(file);
    *end = window.memory ? window.offset + window.used : file->size;
    unmap_window();
    return error;
}

static int trim(struct held_file *file)
{
    if (!window.memory)
        return 0;
    uint64_t end;
    int error = leave_window(file, &end);
    return error ? error : jitsym__held_cut(file, end);
}

/* Maps the room for at least `size` more bytes of records, from `end` on. */
static bool map_window(struct held_file *file, uint64_t end, size_t size)
{
    uint64_t offset = end & -(uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = jitsym__held_limit(file);
    uint64_t step = SMALLEST_WINDOW;
    while (step < end && step < LARGEST_WINDOW)
        step *= 2;
    uint64_t window_end = align_up(end + size, step);
    window_end = window_end < limit ? window_end : limit;
    /* Without its blocks allocated, a store into the window would be SIGBUS on a full disk. */
    if (window_end < end + size || fallocate(file->fd, 0, (off_t)end, (off_t)(window_end - end)))
        return false;
    void *memory = mmap(NULL, window_end - offset, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd,
                        (off_t)offset);
    if (memory == MAP_FAILED)
        return false;
    jitsym__populate(memory, window_end - offset);
    window = (struct window){memory, offset, window_end - offset, end - offset, false};
    return true;
}

/* While it is copied, the first record claims to run past the file's end, as a cut one does. */
static void copy_records(const unsigned char *records, size_t size)
{
    const size_t size_start = offsetof(struct jitdump_prefix, total_size);
    const size_t size_end = size_start + sizeof(uint32_t);
    unsigned char *to = window.memory + window.used;
    uint32_t past_the_end = window.size - window.used + 1;

    memcpy(to + size_start, &past_the_end, sizeof past_the_end);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to, records, size_start);
    memcpy(to + size_end, records + size_end, size - size_end);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to + size_start, records + size_start, sizeof(uint32_t));
    window.used += size;
}

static int move_window(struct held_file *file, size_t size)
{
    uint64_t end;
    int error = leave_window(file, &end);
    if (error || map_window(file, end, size))
        return error;
    window.is_refused = true;
    return jitsym__held_cut(file, end);
}

static int append_mapped(struct held_file *file, const void *records, size_t size)
{
    bool needs_room = !window.is_refused && window.size - window.used < size;
    int error = needs_room ? move_window(file, size) : 0;
    if (error)
        return error;
    if (window.is_refused)
        return jitsym__held_append(file, records, size);
    copy_records(records, size);
    return 0;
}

const struct dump_writer jitsym__mapped_writer = {append_mapped, trim, unmap_window};
