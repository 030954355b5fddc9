/* The command never changes its inputs, and its outputs appear whole or not at all. */
#ifndef JITSYM_TOOL_COMMON_SAFE_FILES_H
#define JITSYM_TOOL_COMMON_SAFE_FILES_H

#include "util/cursor.h"

#include <stdio.h>
#include <sys/stat.h>

/* Returns NULL, or why it cannot. The mapping lasts. */
const char *map_input(const char *path, struct cursor *contents);

struct output_file {
    FILE *stream;
    char *temporary;
};

/* These exit on failure. An output that is not committed is removed, on a signal too. */
struct output_file begin_output(const char *folder);
void commit_output(struct output_file *output, const char *path);

/*
 * Names that come from a hash can be guessed, and in a shared folder another user's run may have
 * made the same. These two pass over such a name, and take the next number.
 */

/* FOLDER/KIND-HASH with the suffix, which is free or a file of the user's own. */
char *path_of_own_file(const char *folder, const char *kind, uint64_t hash, const char *suffix);

/*
 * Makes the folder FOLDER/KIND-HASH, or exits. Returns a path in it for a file that is called like
 * the end of `name`, which may be any text.
 */
char *path_in_own_folder(const char *folder, const char *kind, uint64_t hash, const char *name);

/* In seconds. */
static inline double time_of_last_write(const struct stat *status)
{
    return (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
}

/* The absolute path of the folder that holds the path, or exits. */
char *folder_of(const char *path);

#endif
