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
#ifndef JITSYM_PERF_IMAGE_GROWING_IMAGE_H
#define JITSYM_PERF_IMAGE_GROWING_IMAGE_H

#include "perf/image/image_layout.h"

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
