/*
 * Keeps the file of a running generation a valid ELF file after each block, since a profiled
 * program is usually ended by a signal. The file is laid out like this:
 *
 *     the head:  all headers, .eh_frame_hdr and .eh_frame     mapped below the cache
 *     the code                                                mapped as the cache
 *     the tail:  symbols and DWARF, each with room to grow
 *
 * A block's description is written behind the ends of the sections, and one last write of the
 * headers shows it. When a section has no more room, a new tail is written elsewhere in the file.
 * These are writes, and not stores into a mapping, which would raise SIGBUS on a full disk.
 */
#ifndef JITSYM_PERF_GROWING_IMAGE_H
#define JITSYM_PERF_GROWING_IMAGE_H

#include "block/index.h"
#include "elf/profiler_file.h"
#include "perf/held_file.h"
#include "util/map.h"

enum image_part {
    PART_SYMBOLS,
    PART_NAMES,
    PART_INFO,
    PART_LINES,
    PART_RANGES,
    PART_ABBREVIATIONS,
    PART_FRAMES, /* the only one in the head */
    PART_COUNT
};

/* Where one block's description starts in each part. */
struct image_placement {
    uint32_t starts[PART_COUNT];
    uint32_t symbols_size;
    bool has_frame;
};

/* One of .eh_frame_hdr. */
struct search_row {
    int32_t code, fde;
};

/* All zero has no tail yet, and gets one at the first call. */
struct growing_image {
    struct image_area {
        uint64_t offset, size, room;
    } areas[PART_COUNT];
    struct abbreviations abbreviations;
    VECTOR(struct image_placement) placements;
    struct map by_address;          /* from a block's start to its placement, plus 1 */
    VECTOR(struct search_row) rows; /* as the file has them */
    /* Blocks that those do not show yet, and the lowest address that they concern. */
    size_t unlisted_count;
    uint64_t lowest_unlisted;
    bool has_many_symbols;
};

/* What the calls need to know of the file. Addresses count from the head. */
struct image_target {
    struct held_file *file;
    struct profiler_layout layout;
    const struct index *blocks; /* those that it is to show */
    uint64_t most_bytes;        /* that the tail may take */
    bool has_frames;            /* the head is mapped */
    bool has_code;              /* if not, the file says that it lacks the bytes */
};

/* Each returns 0 or a negative errno. After a failure, the file stays valid. */

/* Writes a new tail, with every block. */
int jitsym__growing_image_rewrite(struct growing_image *image, const struct image_target *target);

/* Before the next two, whose writes do not look: whether all of the file is within its limits. */
int jitsym__growing_image_check_limits(const struct growing_image *image,
                                       const struct image_target *target);

/* For a block that is among the target's already. `code` is its bytes. */
int jitsym__growing_image_add(struct growing_image *image, const struct image_target *target,
                              const struct block *block, const void *code);

/* For a block whose place the next one is about to take. */
int jitsym__growing_image_blank(struct growing_image *image, struct held_file *file,
                                const struct block *block);

/* Leaves it all zero. */
void jitsym__growing_image_free(struct growing_image *image);

#endif
