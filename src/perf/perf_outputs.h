/* The three outputs for profilers. */
#ifndef JITSYM_PERF_PERF_OUTPUTS_H
#define JITSYM_PERF_PERF_OUTPUTS_H

#include "output/output.h"

/* perfmap.c: the output that appends to /tmp/perf-PID.map. */
extern const struct output_type jitsym__perfmap_output;

/* jitdump.c: the output that writes the process's jit-PID.dump. */
extern const struct output_type jitsym__jitdump_output;

/* image.c: the output that makes each cache a mapped ELF file. */
extern const struct output_type jitsym__image_output;

/*
 * While the image is on, it must hear of each cache that comes or goes. It maps its file in the
 * place of the cache's memory. These need LOCK_OUTPUTS, and fail as the calls of any output do.
 */
int jitsym__image_add_cache(struct output *output, const struct cache *cache);
int jitsym__image_remove_cache(struct output *output, const struct cache *cache);

/* Unmaps the images' headers from a range that a cache of any context is about to take. */
void jitsym__image_vacate(struct output *output, struct range range);

/* The start of every image's name, by which the command tells them in a recording. */
#define IMAGE_PREFIX "jit-image-"

/* With JITSYM_MAPPED, call it after each block and with no lock: see jitdump/prefault.h. */
void jitsym__jitdump_prefault(void);

#endif
