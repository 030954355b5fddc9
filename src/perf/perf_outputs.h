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

/* The start of every image's name, by which the command tells them in a recording. */
#define IMAGE_PREFIX "jit-image-"

#endif
