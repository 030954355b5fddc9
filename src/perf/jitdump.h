/* The output that writes the process's jit-PID.dump. */
#ifndef JITSYM_PERF_JITDUMP_H
#define JITSYM_PERF_JITDUMP_H

#include "output/output.h"

extern const struct output_type jitsym__jitdump_output;

#endif
