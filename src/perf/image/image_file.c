#include "perf/image/image_file.h"

#include "perf/perf_clock.h"
#include "perf/perf_outputs.h"
#include "perf/profiler_file.h"
#include "util/hash.h"
#include "util/host_memory.h"
#include "util/locks.h"
#include "util/protections.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    LOWEST_MAPPING = 1 << 16,
    HEAD_SEARCH_STEP = 16 << 20,
    HEAD_SEARCH_STEPS = 64
};

static bool try_head_at(struct image_file *image, uintptr_t address)
{
    void *head = mmap((void *)address, image->head_size, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (head == MAP_FAILED)
        return false;
    if ((unsigned char *)head < image->cache->start && (!address || head == (void *)address))
        image->head = head;
    else
        munmap(head, image->head_size);
    image->is_head_mapped = image->head;
    return image->is_head_mapped;
}

/* Near enough for the tables' 32-bit offsets, if it can be. */
int jitsym__image_file_reserve(struct image_file *image)
{
    image->head_size = cache_headroom(image->cache);
    uintptr_t start = (uintptr_t)image->cache->start;
    for (size_t step = 0; step < HEAD_SEARCH_STEPS; step++) {
        size_t distance = image->head_size + step * HEAD_SEARCH_STEP;
        if (distance < start && try_head_at(image, start - distance))
            return 0;
    }
    return try_head_at(image, 0) || try_head_at(image, LOWEST_MAPPING) ? 0 : -EADDRNOTAVAIL;
}

void jitsym__image_file_release(struct image_file *image)
{
    if (image->is_head_mapped)
        munmap(image->head, image->head_size);
    image->is_head_mapped = false;
}

void jitsym__image_file_close(struct image_file *image)
{
    jitsym__held_file_close(&image->open_file);
    jitsym__growing_image_free(&image->growing);
}

static int create_named(struct image_file *image, const struct settings *settings,
                        const char *suffix)
{
    static unsigned serial; /* of all images in the process */
    struct held_file *file = &image->open_file;
    jitsym__image_file_close(image);
    int error;
    do {
        int length = snprintf(file->path, sizeof file->path, "%s/" IMAGE_PREFIX "%d-%u%s",
                              settings->dir, getpid(), serial++, suffix);
        error = length < (int)sizeof file->path
                    ? jitsym__held_file_open(file, O_RDWR | O_CREAT | O_EXCL)
                    : -ENAMETOOLONG;
    } while (error == -EEXIST);
    return error;
}

static int discard_on_error(struct held_file *file, int error)
{
    if (error) {
        jitsym__held_file_close(file);
        unlink(file->path);
    }
    return error;
}

/* Copies a range of the cache. Pages of zeros stay holes. */
static int copy_code(struct held_file *file, struct image_file *image, uintptr_t start,
                     uintptr_t end)
{
    static const unsigned char zeros[SMALLEST_PAGE];
    unsigned char *page = image->page;
    int error = 0;
    for (size_t size; !error && start < end; start += size) {
        size = SMALLEST_PAGE - start % SMALLEST_PAGE;
        size = size < end - start ? size : end - start;
        if (jitsym__host_memory_read(page, start, size) != 0)
            return -EFAULT;
        if (memcmp(page, zeros, size) != 0)
            error = jitsym__held_file_write_at(
                file, page, size, image->head_size + (start - (uintptr_t)image->cache->start));
    }
    return error;
}

static int size_placeholder(struct held_file *file, const struct image_file *image)
{
    uint64_t size = (uint64_t)image->head_size + image->cache->size;
    if (size > jitsym__held_file_limit(file))
        return -EFBIG;
    struct statfs system;
    if (ftruncate(file->fd, (off_t)size) != 0 || fstatfs(file->fd, &system) != 0)
        return -errno;
    /* tmpfs fills a hole when it is touched, even privately, and raises SIGBUS if it cannot. */
    if (system.f_type == TMPFS_MAGIC &&
        fallocate(file->fd, 0, (off_t)image->head_size, (off_t)image->cache->size) != 0)
        return -errno;

    _Alignas(uint64_t) unsigned char storage[256];
    struct buffer header = BUFFER_IN(storage);
    jitsym__profiler_file_write_placeholder(&header);
    return jitsym__held_file_write_at(file, header.data, header.size, 0);
}

static int map_part(const struct held_file *file, void *at, size_t size, int prot, uint64_t offset)
{
    int flags = MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE;
    return mmap(at, size, prot, flags, file->fd, (off_t)offset) == MAP_FAILED ? -errno : 0;
}

/* The head is executable, so a noexec folder fails here and not in the caller's later mprotect. */
static int open_placeholder(struct held_file *file, struct image_file *image,
                            const struct settings *settings)
{
    int error = create_named(image, settings, ".so");
    if (error)
        return error;
    error = size_placeholder(file, image);
    if (!error && image->is_head_mapped)
        error = map_part(file, image->head, image->head_size, PROT_READ | PROT_EXEC, 0);
    return error ? discard_on_error(file, error) : 0;
}

static int keep_placeholder(struct held_file *file, struct image_file *image, int error)
{
    if (!error) {
        memcpy(image->path, file->path, sizeof image->path);
        image->identity = hash_text(perf_clock_now(0), file->path);
        image->code_bytes = 0;
        image->is_replaced = false;
        image->forks_before = jitsym__locks_fork_count();
    }
    return discard_on_error(file, error);
}

int jitsym__image_file_begin(struct image_file *image, const struct settings *settings,
                             struct block_list blocks)
{
    const struct cache *cache = image->cache;
    struct held_file *file = &image->open_file;
    int error = open_placeholder(file, image, settings);
    if (error)
        return error;
    if (blocks.count && mprotect(cache->start, cache->size, cache->prot | PROT_READ) != 0)
        error = -errno;
    for (size_t i = 0; !error && i < blocks.count; i++) {
        const struct block *block = blocks.blocks[i];
        uintptr_t start = (uintptr_t)image->head + block->start;
        if (block->flags & BLOCK_PERMANENT)
            error = copy_code(file, image, start, start + block->size);
    }
    if (!error)
        error = map_part(file, cache->start, cache->size, cache->prot, image->head_size);
    return keep_placeholder(file, image, error);
}

static int adopt_range(struct held_file *file, struct image_file *image,
                       const struct protected_range *range)
{
    void *start = (void *)range->start;
    size_t size = range->end - range->start;
    /* Such as PROT_BTI, which the kernel's list of mappings does not show. */
    int guards = image->cache->prot & ~(PROT_READ | PROT_WRITE | PROT_EXEC);
    if (mprotect(start, size, range->prot | PROT_READ) != 0)
        return -errno;
    int error = copy_code(file, image, range->start, range->end);
    if (!error)
        error = map_part(file, start, size, range->prot | guards,
                         image->head_size + (range->start - (uintptr_t)image->cache->start));
    if (error)
        mprotect(start, size, range->prot | guards);
    return error;
}

int jitsym__image_file_adopt(struct image_file *image, const struct settings *settings)
{
    struct held_file *file = &image->open_file;
    protection_vector ranges = {0};
    uintptr_t start = (uintptr_t)image->cache->start;
    int error =
        jitsym__protections_list((struct range){start, start + image->cache->size}, &ranges);
    if (!error)
        error = open_placeholder(file, image, settings);
    if (!error) {
        for (size_t i = 0; !error && i < ranges.count; i++)
            error = adopt_range(file, image, &ranges.items[i]);
        keep_placeholder(file, image, error);
    }
    vector_free(&ranges);
    return error;
}

static struct image_target image_target_of(struct image_file *image,
                                           const struct settings *settings,
                                           const struct index *blocks)
{
    uint64_t cap = settings->max_file_size ? settings->max_file_size : UINT64_MAX;
    uint64_t taken = image->bytes_finished + image->code_bytes;
    return (struct image_target){
        .file = &image->open_file,
        .layout = {image->head_size, image->cache->start - image->head, image->cache->size, false},
        .blocks = blocks,
        .most_bytes = cap > taken ? cap - taken : 0,
        .has_frames = image->is_head_mapped,
        /* A forked child maps the same file, and would see our writes in pages that it has not. */
        .has_code = image->forks_before == jitsym__locks_fork_count()};
}

int jitsym__image_file_show_all(struct image_file *image, const struct settings *settings,
                                const struct index *blocks)
{
    const struct image_target target = image_target_of(image, settings, blocks);
    return jitsym__growing_image_rewrite(&image->growing, &target);
}

/*
 * The process goes on after jitsym_sync() has put a finished file in the mapped one's place. From
 * now on the kernel reports the cache under this name, as after an mprotect() or to `perf record
 * -p`.
 */
static void link_deleted_name(struct image_file *image)
{
    char *name = (char *)image->page;
    if (snprintf(name, sizeof image->page, "%s (deleted)", image->path) < (int)sizeof image->page)
        image->is_replaced = symlink(last_part_of(image->path), name) != 0 && errno != EEXIST;
}

int jitsym__image_file_change(struct image_file *image, const struct settings *settings,
                              struct index *blocks, const struct change *change)
{
    struct held_file *file = &image->open_file;
    if (image->is_replaced)
        link_deleted_name(image);
    image->code_bytes += change_removes_any(change) ? 0 : change->added->size;
    const struct image_target target = image_target_of(image, settings, blocks);
    int error = jitsym__held_file_check(file);
    if (!error)
        error = jitsym__growing_image_check_limits(&image->growing, &target);
    struct index_cursor cursor = jitsym__index_seek(blocks, change->low);
    for (const struct block *old;
         !error && (old = jitsym__index_next(blocks, &cursor)) && change_removes(change, old);)
        error = jitsym__growing_image_blank(&image->growing, file, old);
    jitsym__index_apply(blocks, change);
    return error
               ? error
               : jitsym__growing_image_add(&image->growing, &target, change->added, change->bytes);
}

static int write_finished(struct held_file *file, struct image_file *image,
                          struct block_list blocks, const struct profiler_file *elf)
{
    const unsigned char *tail = elf->bytes.data + elf->head_size;
    int error = jitsym__held_file_write_at(file, elf->bytes.data, elf->head_size, 0);
    while (!error && blocks.count) {
        struct block_list run = take_run(&blocks, SIZE_MAX);
        error = copy_code(file, image, (uintptr_t)image->head + list_start(run),
                          (uintptr_t)image->head + list_end(run));
    }
    return error ? error
                 : jitsym__held_file_write_at(file, tail, elf->bytes.size - elf->head_size,
                                              elf->tail_offset);
}

/* The cap is on what all generations take of the disk, since each flush makes a file. */
static int count_towards_cap(const struct held_file *file, struct image_file *image,
                             const struct settings *settings, bool last)
{
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return -errno;
    const uint64_t stat_block_size = 512;
    uint64_t total = image->bytes_finished + status.st_blocks * stat_block_size;
    if (settings->max_file_size && total > settings->max_file_size)
        return -EFBIG;
    if (last)
        image->bytes_finished = total;
    return 0;
}

int jitsym__image_file_finish(struct image_file *image, const struct settings *settings,
                              struct block_list blocks, bool last)
{
    uint64_t code_address = image->cache->start - image->head;
    const struct profiler_layout layout = {
        .code_offset = image->head_size,
        .code_address = code_address,
        .code_size = blocks.count ? list_end(blocks) - code_address : 0,
    };
    struct held_file *file = &image->open_file;
    struct profiler_file elf;
    int error = jitsym__profiler_file_write(&elf, blocks, &layout);
    jitsym__profiler_file_identify(&elf, image->identity);
    if (!error)
        error = create_named(image, settings, ".tmp");
    if (!error) {
        error = write_finished(file, image, blocks, &elf);
        if (!error)
            error = count_towards_cap(file, image, settings, last);
        if (!error && rename(file->path, image->path) != 0)
            error = -errno;
        image->is_replaced = !discard_on_error(file, error);
        if (image->is_replaced)
            memcpy(file->path, image->path, sizeof file->path);
    }
    if (!error && !(elf.has_frames && image->is_head_mapped))
        jitsym__log(&settings->log, JITSYM_LOG_INFO,
                    "%s has no room below its cache for unwinding tables", image->path);
    buffer_free(&elf.bytes);
    return error;
}
