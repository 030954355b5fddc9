/* A file for the debugger that describes no block. */
#ifndef JITSYM_GDB_SYMFILE_BARE_FILE_H
#define JITSYM_GDB_SYMFILE_BARE_FILE_H

#include "util/ranges.h"

enum {
    BARE_FILE_SIZE = 768 /* at most */
};

/*
 * Writes a file with only a section for the range, or none if that is empty, and returns its size.
 * `storage` must be aligned to 8 bytes.
 */
size_t jitsym__bare_file_write(unsigned char storage[BARE_FILE_SIZE], uint64_t start, uint64_t end);

/*
 * Writes a file in which one function covers the range, with `frames` as its .debug_frame, into an
 * empty buffer.
 */
int jitsym__bare_file_write_function(struct buffer *out, struct range range, const char *name,
                                     struct buffer *frames);

#endif
