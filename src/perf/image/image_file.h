/*
 * One generation of a cache as a file. While it runs, the cache is a private mapping of that file,
 * which grows with each block. A compact ELF file then takes its name, which is all that perf
 * recorded.
 */
#ifndef JITSYM_PERF_IMAGE_IMAGE_FILE_H
#define JITSYM_PERF_IMAGE_IMAGE_FILE_H

#include "block/block_list.h"
#include "output/cache.h"
#include "output/settings.h"
#include "perf/image/growing_image.h"

struct image_file {
    const struct cache *cache;
    /* perf reads unwinding tables only where it saw the file mapped, so the head is mapped too. */
    unsigned char *head;
    size_t head_size;
    bool is_head_mapped;        /* false once another cache has needed its place */
    uint64_t bytes_finished;    /* by earlier generations, which count towards the cap */
    uint64_t code_bytes;        /* of this generation's blocks, which count too */
    uint64_t identity;          /* the generation's, which stays when it is finished again */
    char path[PATH_MAX];        /* empty until the first generation */
    struct held_file open_file; /* the one at that path */
    bool is_replaced;           /* that is a finished one, and the mapped one has no name */
    struct growing_image growing;
    unsigned forks_before;             /* the generation began */
    unsigned char page[SMALLEST_PAGE]; /* for one call, but too large for an emulator's stacks */
};

/*
 * Each call returns 0 or a negative errno, which is -EFAULT for unreadable code. The blocks'
 * addresses count from the head.
 */

/*
 * Finds room for the file's head below the cache, and reserves it. Releasing unmaps the head, but
 * remembers its address, since the blocks' addresses count from there.
 */
int jitsym__image_file_reserve(struct image_file *image);
void jitsym__image_file_release(struct image_file *image);

/* Maps a new placeholder with only the permanent blocks' bytes. On failure the cache stays. */
int jitsym__image_file_begin(struct image_file *image, const struct settings *settings,
                             struct block_list blocks);

/* The same, but keeps every byte and every protection. */
int jitsym__image_file_adopt(struct image_file *image, const struct settings *settings);

/* Shows the blocks that a new generation begins with. */
int jitsym__image_file_show_all(struct image_file *image, const struct settings *settings,
                                const struct index *blocks);

/* Makes the change to the blocks, and shows it. Takes the added block in any case. */
int jitsym__image_file_change(struct image_file *image, const struct settings *settings,
                              struct index *blocks, const struct change *change);

/* Lets go of the file, which stays as it is. */
void jitsym__image_file_close(struct image_file *image);

/* `last`: this generation is over. */
int jitsym__image_file_finish(struct image_file *image, const struct settings *settings,
                              struct block_list blocks, bool last);

#endif
