#include "perf/writer.h"

#include "core/buffer.h"
#include "perf/jitdump_format.h"

#include <errno.h>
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
    WINDOW_SIZE = 4 << 20,
    POPULATE_WRITE = 23 /* MADV_, of Linux 5.14; older kernels refuse it, which is harmless */
};

/* The end of the file: records up to `used`, then zeros. */
static struct window {
    unsigned char *memory;
    uint64_t offset;
    size_t size, used;
} window;

static void unmap_window(void)
{
    if (window.memory)
        munmap(window.memory, window.size);
    window = (struct window){0};
}

static int trim(struct held_file *file)
{
    if (!window.memory)
        return 0;
    uint64_t end = window.offset + window.used;
    unmap_window();
    int error = jitsym__held_check(file);
    if (!error && ftruncate(file->fd, (off_t)end) != 0)
        error = -errno;
    file->size = end;
    return error;
}

/* Without its blocks allocated, a store into the window would be SIGBUS on a full disk. */
static bool map_window(struct held_file *file, size_t room)
{
    uint64_t offset = file->size & -(uint64_t)sysconf(_SC_PAGESIZE);
    size_t size = file->size - offset + room;
    if (file->size + room > jitsym__held_limit(file))
        return false;
    void *memory = MAP_FAILED;
    if (fallocate(file->fd, 0, (off_t)file->size, (off_t)room) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, (off_t)offset);
    if (memory == MAP_FAILED) {
        (void)!ftruncate(file->fd, (off_t)file->size);
        return false;
    }
    madvise(memory, size, POPULATE_WRITE); /* half the cost of a fault for each page */
    window = (struct window){memory, offset, size, file->size - offset};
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

static int append_mapped(struct held_file *file, const void *records, size_t size)
{
    if (window.size - window.used < size) {
        int error = window.memory ? trim(file) : jitsym__held_check(file);
        if (error)
            return error;
        /* Near a limit, plain writes take every record that still fits. */
        if (!map_window(file, size + WINDOW_SIZE))
            return jitsym__held_append(file, records, size);
    }
    copy_records(records, size);
    return 0;
}

const struct dump_writer jitsym__mapped_writer = {append_mapped, trim, unmap_window};
