/*
 * One generation of a cache as a file. While it runs, the cache is a private mapping of a
 * placeholder; the finished ELF then takes that name, which is all that perf recorded.
 */
#ifndef JITSYM_PERF_IMAGE_FILE_H
#define JITSYM_PERF_IMAGE_FILE_H

#include "block/list.h"
#include "output/cache.h"
#include "output/settings.h"
#include "perf/held_file.h"

struct image_file {
    const struct cache *cache;
    /* perf reads unwinding tables only where it saw the file mapped, so the head is mapped too. */
    unsigned char *head;
    size_t head_size;
    bool is_head_mapped;     /* false once another cache has needed its place */
    uint64_t bytes_finished; /* by earlier generations, which count towards the cap */
    uint64_t identity;       /* the generation's, which stays when it is finished again */
    char path[PATH_MAX];     /* empty until the first generation */
    /* Used during a call only, but too large for an emulator's small stacks. */
    struct held_file open_file;
    unsigned char page[SMALLEST_PAGE];
};

/* Each returns 0 or a negative errno, -EFAULT for unreadable code. The blocks' addresses count from
 * the head. */

/* Finds the head a place below the cache, and unmaps it again. Its address stays of use. */
int jitsym__image_file_reserve(struct image_file *image);
void jitsym__image_file_release(struct image_file *image);

/* Maps a new placeholder with only the permanent blocks' bytes. On failure the cache stays. */
int jitsym__image_file_begin(struct image_file *image, const struct settings *settings,
                             struct block_list blocks);

/* The same, but keeps every byte and every protection. */
int jitsym__image_file_adopt(struct image_file *image, const struct settings *settings);

/* `last`: this generation is over. */
int jitsym__image_file_finish(struct image_file *image, const struct settings *settings,
                              struct block_list blocks, bool last);

#endif
