/* The first bytes of a growing image. They lie in one page, so no signal can split their write. */
#ifndef JITSYM_PERF_IMAGE_IMAGE_HEADERS_H
#define JITSYM_PERF_IMAGE_IMAGE_HEADERS_H

#include "elf/cfi.h"
#include "elf/writer.h"
#include "perf/image/image_layout.h"

/* A section for each part comes first, after the null one. */
enum {
    IMAGE_CODE_SECTION = 1 + PART_COUNT,
    IMAGE_SEARCH_SECTION,
    IMAGE_NAMES_SECTION,
    IMAGE_LONE_SYMBOL_SECTION,
    IMAGE_SECTION_COUNT
};

struct image_headers {
    ElfW(Ehdr) file;
    ElfW(Phdr) segments[3];
    ElfW(Shdr) sections[IMAGE_SECTION_COUNT];
    ElfW(Sym) lone_symbol[2];
    struct section_names section_names;
    /* Last, since its rows follow. */
    _Alignas(uint64_t) uint32_t unused;
    unsigned char search_head[SEARCH_HEAD_SIZE];
};

enum {
    SEARCH_TABLE_OFFSET = offsetof(struct image_headers, search_head),
    SEARCH_ROWS_OFFSET = sizeof(struct image_headers)
};

_Static_assert(SEARCH_TABLE_OFFSET + SEARCH_HEAD_SIZE == SEARCH_ROWS_OFFSET, "no padding");

void jitsym__image_headers_fill(struct image_headers *headers, const struct growing_image *image,
                                const struct image_target *target);

#endif
