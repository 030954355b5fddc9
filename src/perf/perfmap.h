/* The output that appends to /tmp/perf-PID.map. */
#ifndef JITSYM_PERF_PERFMAP_H
#define JITSYM_PERF_PERFMAP_H

#include "output/output.h"

extern const struct output_type jitsym__perfmap_output;

#endif
