/* The sources from memory that the dumps carry. Those of sampled code become files. */
#ifndef JITSYM_TOOL_INJECT_DUMP_SOURCES_H
#define JITSYM_TOOL_INJECT_DUMP_SOURCES_H

#include "tool/dump/dump_reader.h"
#include "util/map.h"
#include "util/vector.h"

/* One dump's. All zero but for `folder` is empty. */
struct dump_sources {
    const char *folder; /* where the files go */
    VECTOR(struct source_name) names;
    struct map by_name; /* to an index plus 1 */
};

/* In the dump's order. */
void add_source_part(struct dump_sources *sources, const struct source_part *part);

/*
 * The file with the text that the name stood for at that place in the dump, which is written now
 * if it has not been. The name itself if the dump has no such text.
 */
const char *path_of_source(struct dump_sources *sources, const char *name,
                           const unsigned char *place);

#endif
