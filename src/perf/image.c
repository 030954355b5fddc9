/* Which blocks each cache's image shows, and when a generation ends. */
#include "perf/image.h"

#include "core/index.h"
#include "perf/image_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

struct image {
    struct image *next;
    struct image_file file;
    /* Copies, since a block that is removed has had its samples. */
    struct index blocks;
    bool changed;   /* since the generation began */
    bool unwritten; /* since the file was last finished */
    bool inherited; /* the cache still maps the parent's file */
    /* Its first file keeps every byte, since no output may have heard of a permanent block. */
    bool began_late;
    bool reported_reuse;
};

static struct image *images;

/* From prepare to commit or cancel. */
static struct image *pending_image;
static struct block *pending_block;

static bool is_of(const struct image *image, const struct settings *settings)
{
    return image->file.cache->owner == &settings->owner;
}

static int report(const struct settings *settings, int error)
{
    if (error == -EFAULT)
        return LOG_FAILURE(&settings->log, -EIO,
                           "the image is off: this process cannot read the code in its cache");
    const char *hint = error == -EPERM && jitsym__is_noexec(settings->dir) ? " (it is noexec)" : "";
    return LOG_FAILURE(&settings->log, -EIO, "the image is off: cannot keep one in %s: %s%s",
                       settings->dir, jitsym__file_error(error), hint);
}

static struct block_list list_blocks(const struct image *image, struct buffer *list)
{
    struct index_cursor cursor = {0};
    for (const struct block *block; (block = jitsym__index_next(&image->blocks, &cursor));)
        put_pointer(list, block);
    return (struct block_list){(const void *)list->data, BUFFER_COUNT(list, struct block *)};
}

static int finish(struct image *image, const struct settings *settings, bool last)
{
    if (!*image->file.path || image->inherited || !(image->unwritten || last))
        return 0;
    struct buffer list = {0};
    struct block_list blocks = list_blocks(image, &list);
    int error = list.failed ? -ENOMEM : jitsym__image_finish(&image->file, settings, blocks, last);
    buffer_free(&list);
    image->unwritten = false;
    return error;
}

static int begin(struct image *image, const struct settings *settings)
{
    struct change all_but_permanent = {
        .owner = &settings->owner, .high = UINT64_MAX, .flush = true};
    jitsym__index_apply(&image->blocks, &all_but_permanent);

    struct buffer list = {0};
    struct block_list blocks = list_blocks(image, &list);
    int error = -ENOMEM;
    if (!list.failed)
        error = image->began_late ? jitsym__image_adopt(&image->file, settings)
                                  : jitsym__image_begin(&image->file, settings, blocks);
    buffer_free(&list);
    image->changed = image->inherited = image->began_late = false;
    image->unwritten = !error;
    return error;
}

static void drop(struct image **link)
{
    struct image *image = *link;
    *link = image->next;
    jitsym__image_release(&image->file);
    jitsym__index_free(&image->blocks);
    free(image);
}

static int add_image(const struct settings *settings, const struct cache *cache, bool is_late)
{
    struct image *image = calloc(1, sizeof *image);
    if (!image)
        return -ENOMEM;
    image->file.cache = cache;
    image->changed = true;
    image->began_late = is_late;
    image->next = images;
    images = image;
    int error = jitsym__image_reserve(&image->file);
    if (error)
        drop(&images);
    return error ? report(settings, error) : 0;
}

static struct image **link_of(const struct cache *cache)
{
    struct image **link = &images;
    while (*link && (*link)->file.cache != cache)
        link = &(*link)->next;
    return link;
}

static int cache_mapped(const struct settings *settings, const struct cache *cache)
{
    int error = add_image(settings, cache, false);
    if (error)
        return error;
    error = begin(images, settings);
    if (error)
        drop(&images);
    return error ? report(settings, error) : 0;
}

static int cache_unmapping(const struct settings *settings, const struct cache *cache)
{
    struct image **link = link_of(cache);
    if (!*link)
        return 0;
    int error = finish(*link, settings, false);
    drop(link);
    return error ? report(settings, error) : 0;
}

static void close_image(const struct settings *settings)
{
    for (const struct cache *cache = jitsym__caches(); cache; cache = cache->next) {
        if (cache->owner == &settings->owner)
            cache_unmapping(settings, cache);
    }
}

/* A cache from before the output was on gets its first file at the next flush. */
static int open_image(const struct settings *settings)
{
    int error = 0;
    for (const struct cache *cache = jitsym__caches(); !error && cache; cache = cache->next) {
        if (cache->owner == &settings->owner && !*link_of(cache))
            error = add_image(settings, cache, true);
    }
    if (error)
        close_image(settings);
    return error;
}

static void cancel(void)
{
    free(pending_block);
    pending_block = NULL;
}

static int prepare(const struct settings *settings, const struct change *change)
{
    const struct block *added = change->added;
    for (struct image *image = images; added && image; image = image->next) {
        const struct cache *cache = image->file.cache;
        if (!is_of(image, settings) || added->start < (uintptr_t)cache->start ||
            block_end(added) > (uintptr_t)cache->start + cache->size)
            continue;
        if (jitsym__index_reserve(&image->blocks) != 0)
            return -ENOMEM;
        pending_image = image;
        pending_block = jitsym__block_copy(added, added->start - (uintptr_t)image->file.head);
        return pending_block ? 0 : -ENOMEM;
    }
    return 0;
}

static int keep_block(struct image *image, const struct settings *settings, bool is_replay)
{
    struct block *block = pending_block;
    pending_block = NULL;
    struct change change = {
        .owner = block->owner, .low = block->start, .high = block_end(block), .added = block};
    if (jitsym__index_select(&image->blocks, &change) && !is_replay && !image->reported_reuse) {
        image->reported_reuse = true;
        jitsym__log(&settings->log, JITSYM_LOG_WARNING,
                    "the address %#" PRIx64 " is reused without a flush, so the image shows only "
                    "its last block; the jitdump shows each",
                    (uintptr_t)image->file.head + block->start);
    }
    jitsym__index_apply(&image->blocks, &change);
    image->changed = image->unwritten = true;

    /* Until it has code of its own, a child's samples are right in the parent's file. */
    if (!image->inherited || is_replay)
        return 0;
    int error = jitsym__image_adopt(&image->file, settings);
    image->inherited = error != 0;
    return error;
}

static int commit(const struct settings *settings, const struct change *change)
{
    int error = pending_block ? keep_block(pending_image, settings, change->replay) : 0;
    for (struct image *image = images; change->flush && !error && image; image = image->next) {
        if (!is_of(image, settings) || !image->changed)
            continue;
        error = finish(image, settings, true);
        if (!error)
            error = begin(image, settings);
    }
    return error ? report(settings, error) : 0;
}

static int sync_image(const struct settings *settings)
{
    int error = 0;
    for (struct image *image = images; !error && image; image = image->next) {
        if (is_of(image, settings))
            error = finish(image, settings, false);
    }
    return error ? report(settings, error) : 0;
}

static void yield(const void *start, size_t size)
{
    for (struct image *image = images; image; image = image->next) {
        uintptr_t head = (uintptr_t)image->file.head;
        if (head - (uintptr_t)start < size || (uintptr_t)start - head < image->file.head_size)
            jitsym__image_release(&image->file);
    }
}

static void forget_parent(void)
{
    for (struct image *image = images; image; image = image->next) {
        image->inherited = *image->file.path;
        image->file.bytes_finished = 0;
    }
}

const struct observer jitsym__image_observer = {
    .output = JITSYM_IMAGE,
    .name = "the image",
    .has_files = true,
    .open = open_image,
    .close = close_image,
    .prepare = prepare,
    .cancel = cancel,
    .commit = commit,
    .sync = sync_image,
    .cache_mapped = cache_mapped,
    .cache_unmapping = cache_unmapping,
    .yield = yield,
    .forget_parent = forget_parent,
};
