/* Where the parts of a growing image lie in its file. growing_image.h draws the picture. */
#ifndef JITSYM_PERF_IMAGE_IMAGE_LAYOUT_H
#define JITSYM_PERF_IMAGE_IMAGE_LAYOUT_H

#include "block/index.h"
#include "elf/die.h"
#include "perf/held_file.h"
#include "perf/profiler_file.h"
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

#endif
