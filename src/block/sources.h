/* The text of a context's files that exist only in memory. Every call needs LOCK_OUTPUTS. */
#ifndef JITSYM_BLOCK_SOURCES_H
#define JITSYM_BLOCK_SOURCES_H

#include "util/map.h"
#include "util/vector.h"

/* Its text only ever grows. A new text under the same name is a new source. */
struct source {
    const char *name;
    struct buffer text;
    uint64_t number; /* no other source of the process has it */

    /* How much of the text a process has written, to its jitdump and to a file of its own. */
    struct written_part {
        uint32_t pid;
        size_t size;
    } in_dump, in_file;
    char *path; /* of that file; may be NULL */
};

/* All zero is empty. */
struct sources {
    VECTOR(struct source *) all; /* in no order; NULL for a moment, while one comes or goes */
    struct map by_name;          /* to an index plus 1 */
    size_t total_size;
    uint64_t change_count; /* tells a debugger when to read them again */
};

/* NULL if there is none. */
struct source *jitsym__sources_find(const struct sources *sources, const char *name);

/* Replaces any source of that name. Returns 0, -ENOMEM, or -E2BIG past a limit. */
int jitsym__sources_set(struct sources *sources, const char *name, const char *text, size_t size);

/* Adds to the source's text. Returns 0, -ENOMEM, or -E2BIG past a limit. */
int jitsym__sources_append(struct sources *sources, struct source *source, const char *text,
                           size_t size);

void jitsym__sources_forget(struct sources *sources, const char *name);
void jitsym__sources_free(struct sources *sources);

#endif
