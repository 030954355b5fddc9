/* The output that makes each cache a mapped ELF file. */
#ifndef JITSYM_PERF_IMAGE_H
#define JITSYM_PERF_IMAGE_H

#include "output/output.h"

extern const struct output_type jitsym__image_output;

#endif
