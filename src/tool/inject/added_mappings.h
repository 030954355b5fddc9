/* Events that tell of mappings which the recorded processes never made. */
#ifndef JITSYM_TOOL_INJECT_ADDED_MAPPINGS_H
#define JITSYM_TOOL_INJECT_ADDED_MAPPINGS_H

#include "tool/common/tool.h"
#include "tool/inject/perf_data.h"

/* Of an executable file, from its start. */
struct added_mapping {
    uint64_t start, size;
    const char *path;
    const unsigned char *build_id; /* NULL: the file is known by its inode */
    uint64_t inode;
};

/*
 * With the process and the trailer of the event that it follows, so that perf sorts it into the
 * same place. That event must begin with a PID. Returns the new one's size.
 */
uint64_t write_added_mapping(const struct event *before, const struct added_mapping *mapping,
                             FILE *out);

/*
 * A recording knows a jitdump by a *marker*, which is a mapping of it. This rewrites a recording
 * with a marker for each of these dumps, at the start of the process on whose behalf it was
 * written.
 */
void add_dump_markers(const char *recording, const word_vector *dumps);

#endif
