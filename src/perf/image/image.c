/* Which blocks each cache's image shows, and when a generation ends. */
#include "perf/perf_outputs.h"

#include "block/index.h"
#include "perf/image/image_file.h"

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

struct image_output {
    struct output output;
    struct image *images; /* one for each cache */
    bool has_had_cache, has_reported_no_cache;
    /* From prepare to commit or cancel. */
    struct image *pending_image;
    struct block *pending_block;
};

static struct image_output *images_of(struct output *output)
{
    return (struct image_output *)output;
}

static int image_fail(const struct settings *settings, int error)
{
    if (error == -EFAULT)
        return LOG_FAILURE(&settings->log, -EIO,
                           "the image is off: this process cannot read the code in its cache");
    const char *hint =
        error == -EPERM && jitsym__held_file_is_noexec(settings->dir) ? " (it is noexec)" : "";
    return LOG_FAILURE(&settings->log, -EIO, "the image is off: cannot keep one in %s: %s%s",
                       settings->dir, jitsym__held_file_error(error), hint);
}

static block_vector list_blocks(const struct image *image)
{
    block_vector blocks = {0};
    struct index_cursor cursor = {0};
    for (const struct block *block; (block = jitsym__index_next(&image->blocks, &cursor));)
        vector_push(&blocks, block);
    return blocks;
}

static int image_finish(struct image *image, const struct settings *settings, bool last)
{
    if (!*image->file.path || image->inherited || !(image->unwritten || last))
        return 0;
    block_vector blocks = list_blocks(image);
    int error = blocks.failed
                    ? -ENOMEM
                    : jitsym__image_file_finish(&image->file, settings, list_of(&blocks), last);
    vector_free(&blocks);
    image->unwritten = false;
    return error;
}

static int image_begin(struct image *image, const struct settings *settings)
{
    struct change all_but_permanent = {
        .owner = &settings->owner, .high = UINT64_MAX, .flush = true};
    jitsym__index_apply(&image->blocks, &all_but_permanent);

    block_vector blocks = list_blocks(image);
    int error = -ENOMEM;
    if (!blocks.failed)
        error = image->began_late
                    ? jitsym__image_file_adopt(&image->file, settings)
                    : jitsym__image_file_begin(&image->file, settings, list_of(&blocks));
    if (!error && blocks.count)
        error = jitsym__image_file_show_all(&image->file, settings, &image->blocks);
    vector_free(&blocks);
    image->changed = image->inherited = image->began_late = false;
    image->unwritten = !error;
    return error;
}

static void image_drop(struct image **link)
{
    struct image *image = *link;
    *link = image->next;
    jitsym__image_file_release(&image->file);
    jitsym__image_file_close(&image->file);
    jitsym__index_free(&image->blocks);
    free(image);
}

/* A cache from before the output was on gets its first file at the next flush. */
static int add_image(struct output *output, const struct cache *cache, bool is_late)
{
    struct image_output *self = images_of(output);
    struct image *image = calloc(1, sizeof *image);
    if (!image)
        return -ENOMEM;
    image->file.cache = cache;
    image->changed = true;
    image->began_late = is_late;
    image->next = self->images;
    self->images = image;
    self->has_had_cache = true;
    int error = jitsym__image_file_reserve(&image->file);
    if (!error && !is_late)
        error = image_begin(image, output->settings);
    if (error)
        image_drop(&self->images);
    return error ? image_fail(output->settings, error) : 0;
}

int jitsym__image_add_cache(struct output *output, const struct cache *cache)
{
    return add_image(output, cache, false);
}

int jitsym__image_remove_cache(struct output *output, const struct cache *cache)
{
    struct image **link = &images_of(output)->images;
    while (*link && (*link)->file.cache != cache)
        link = &(*link)->next;
    if (!*link)
        return 0;
    int error = image_finish(*link, output->settings, false);
    image_drop(link);
    return error ? image_fail(output->settings, error) : 0;
}

static void expect_a_cache(struct image_output *self)
{
    if (self->has_had_cache || self->has_reported_no_cache)
        return;
    self->has_reported_no_cache = true;
    jitsym__log(&self->output.settings->log, JITSYM_LOG_WARNING,
                "the image shows nothing, since no code cache has come from jitsym_cache_map(); "
                "JITSYM=jitdump works in any memory");
}

static void remove_images(struct image_output *self)
{
    while (self->images)
        jitsym__image_remove_cache(&self->output, self->images->file.cache);
}

static int image_start(struct output *output)
{
    int error = 0;
    for (const struct cache *cache = *output->settings->caches; !error && cache;
         cache = cache->next)
        error = add_image(output, cache, true);
    if (error)
        remove_images(images_of(output));
    return error;
}

static void image_stop(struct output *output, const struct index *blocks)
{
    (void)blocks;
    expect_a_cache(images_of(output));
    remove_images(images_of(output));
}

static void image_cancel(struct output *output)
{
    struct image_output *self = images_of(output);
    free(self->pending_block);
    self->pending_block = NULL;
}

static int image_prepare(struct output *output, const struct change *change)
{
    struct image_output *self = images_of(output);
    const struct block *added = change->added;
    /* A program may emit its stubs before it maps its cache. */
    if (added && !(added->flags & BLOCK_PERMANENT))
        expect_a_cache(self);
    for (struct image *image = self->images; added && image; image = image->next) {
        const struct cache *cache = image->file.cache;
        if (added->start < (uintptr_t)cache->start ||
            block_end(added) > (uintptr_t)cache->start + cache->size)
            continue;
        if (jitsym__index_reserve(&image->blocks) != 0)
            return -ENOMEM;
        self->pending_image = image;
        self->pending_block = jitsym__block_copy(added, added->start - (uintptr_t)image->file.head);
        return self->pending_block ? 0 : -ENOMEM;
    }
    return 0;
}

static int keep_pending_block(struct image_output *self, const struct change *original)
{
    const struct settings *settings = self->output.settings;
    struct image *image = self->pending_image;
    struct block *block = self->pending_block;
    self->pending_block = NULL;
    struct change change = {.owner = block->owner,
                            .low = block->start,
                            .high = block_end(block),
                            .added = block,
                            .bytes = original->bytes};
    if (jitsym__index_select(&image->blocks, &change) && !original->replay &&
        !image->reported_reuse) {
        image->reported_reuse = true;
        jitsym__log(&settings->log, JITSYM_LOG_WARNING,
                    "the address %#" PRIx64 " is reused without a flush, so the image shows only "
                    "its last block; the jitdump shows each",
                    (uintptr_t)image->file.head + block->start);
    }
    image->changed = image->unwritten = true;

    /* Until it has code of its own, a child's samples are right in the parent's file. */
    int error = image->inherited ? jitsym__image_file_adopt(&image->file, settings) : 0;
    image->inherited = error != 0;
    if (!error && *image->file.path)
        return jitsym__image_file_change(&image->file, settings, &image->blocks, &change);
    jitsym__index_apply(&image->blocks, &change);
    return error;
}

static int image_commit(struct output *output, const struct change *change)
{
    struct image_output *self = images_of(output);
    int error = self->pending_block ? keep_pending_block(self, change) : 0;
    for (struct image *image = self->images; change->flush && !error && image;
         image = image->next) {
        if (!image->changed)
            continue;
        error = image_finish(image, output->settings, true);
        if (!error)
            error = image_begin(image, output->settings);
    }
    return error ? image_fail(output->settings, error) : 0;
}

static int image_complete(struct output *output)
{
    struct image_output *self = images_of(output);
    expect_a_cache(self);
    int error = 0;
    for (struct image *image = self->images; !error && image; image = image->next)
        error = image_finish(image, output->settings, false);
    return error ? image_fail(output->settings, error) : 0;
}

void jitsym__image_vacate(struct output *output, struct range range)
{
    for (struct image *image = images_of(output)->images; image; image = image->next) {
        uintptr_t head = (uintptr_t)image->file.head;
        if (head < range.end && range.start < head + image->file.head_size)
            jitsym__image_file_release(&image->file);
    }
}

/* Each image still has the blocks, in the child's copy of its memory. */
static bool image_resumes_in_child(struct output *output)
{
    for (struct image *image = images_of(output)->images; image; image = image->next) {
        image->inherited = *image->file.path;
        image->file.bytes_finished = 0;
        jitsym__image_file_close(&image->file);
    }
    return false;
}

const struct output_type jitsym__image_output = {
    .bit = JITSYM_IMAGE,
    .name = "the image",
    .size = sizeof(struct image_output),
    .start = image_start,
    .stop = image_stop,
    .prepare = image_prepare,
    .cancel = image_cancel,
    .commit = image_commit,
    .sync = image_complete,
    .resumes_in_child = image_resumes_in_child,
};
