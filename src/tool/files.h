/* The command never changes its inputs, and its outputs appear whole or not at all. */
#ifndef JITSYM_TOOL_FILES_H
#define JITSYM_TOOL_FILES_H

#include "tool/cursor.h"

#include <stdio.h>

/* Returns NULL, or why it cannot. The mapping lasts. */
const char *map_input(const char *path, struct cursor *contents);

struct output {
    FILE *stream;
    char *temporary;
};

/* These exit on failure. An output that is not committed is removed, on a signal too. */
struct output begin_output(const char *folder);
void commit_output(struct output *output, const char *path);

/* The absolute path of the folder that holds the path, or exits. */
char *folder_of(const char *path);

#endif
