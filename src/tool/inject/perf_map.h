/* What perf itself can name from /tmp/perf-PID.map. */
#ifndef JITSYM_TOOL_INJECT_PERF_MAP_H
#define JITSYM_TOOL_INJECT_PERF_MAP_H

#include "tool/inject/timeline.h"

/* Fills and indexes an empty timeline with the map's ranges, all at time 0. */
void read_perf_map(struct timeline *ranges, uint32_t pid);

#endif
