/* A perf.data file, as tools/perf/Documentation/perf.data-file-format.txt in Linux describes it. */
#ifndef JITSYM_TOOL_INJECT_PERF_DATA_H
#define JITSYM_TOOL_INJECT_PERF_DATA_H

#include "util/cursor.h"
#include "util/vector.h"

#include <linux/perf_event.h>
#include <stdio.h>

struct file_section {
    uint64_t offset, size;
};

struct perf_header {
    char magic[8];
    uint64_t size, attr_size;
    struct file_section attrs, data, event_types;
    uint64_t features[4];
};

struct event_id {
    uint64_t id;
    size_t attr;
};

struct perf_data {
    struct cursor file;
    struct perf_header header;
    struct perf_event_attr *attrs;
    size_t attr_count;
    VECTOR(struct event_id) ids; /* sorted */
};

struct event {
    struct perf_event_header header;
    const unsigned char *start;
    struct cursor body; /* without the trailer that kernel events other than samples have */
    const struct perf_event_attr *attr;
    uint32_t pid;
    uint64_t time;
};

/* Returns NULL, or why the file is of no use, with the way to a better one. Free it either way. */
const char *open_perf_data(struct perf_data *data, struct cursor file);
void free_perf_data(struct perf_data *data);

/* The same for a path, or exits. Returns when the file was last written, in seconds. */
double open_recording(struct perf_data *data, const char *path);

/* Of a file in which samples fell. Empty if the recording does not say. */
struct cursor recorded_build_id(const struct perf_data *data, const char *path);

struct cursor events_of(const struct perf_data *data);

/* False at the end, and then events->overrun tells of damage at events->at. */
bool next_event(const struct perf_data *data, struct cursor *events, struct event *event);

/* Writes the events, changed as it likes, and returns by how many bytes they have grown. */
typedef uint64_t event_writer(const struct perf_data *data, void *context, FILE *out);

/* Writes a copy of the recording with those events, and leaves the stream at its end. */
void write_perf_data(const struct perf_data *data, event_writer *write_events, void *context,
                     FILE *out);

#endif
