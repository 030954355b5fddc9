/* Which of many overlapping ranges held an address at a time: the latest one to cover it. */
#ifndef JITSYM_TOOL_INJECT_TIMELINE_H
#define JITSYM_TOOL_INJECT_TIMELINE_H

#include "util/vector.h"

struct span {
    uint64_t time, start, end;
    uint32_t value;
    uint32_t order; /* breaks ties in time */
};

/* All zero is empty. A segment tree over the ranges' ends, with each node's spans in time order. */
struct timeline {
    VECTOR(struct span) spans;
    VECTOR(uint64_t) points;
    uint32_t *node_starts, *node_spans;
};

void timeline_add(struct timeline *timeline, uint64_t time, uint64_t start, uint64_t size,
                  uint32_t value);

/* Once, between the last addition and the first look-up. */
void timeline_index(struct timeline *timeline);

const struct span *timeline_find(const struct timeline *timeline, uint64_t address, uint64_t time);

void timeline_free(struct timeline *timeline);

/* perf_map.c: what perf itself can name from /tmp/perf-PID.map. */

/* Fills and indexes an empty timeline with the map's ranges, all at time 0. */
void read_perf_map(struct timeline *ranges, uint32_t pid);

#endif
