/* A file for the debugger that describes no block. */
#ifndef JITSYM_GDB_SYMFILE_BARE_FILE_H
#define JITSYM_GDB_SYMFILE_BARE_FILE_H

#include "util/ranges.h"

enum {
    BARE_FILE_SIZE = 768 /* at most */
};

/* With a section for the range, unless that is empty. `storage` is aligned to 8 bytes. */
size_t jitsym__bare_file_write(unsigned char storage[BARE_FILE_SIZE], uint64_t start, uint64_t end);

/* Fills an empty buffer: one function covers the range, and `frames` is its .debug_frame. */
int jitsym__bare_file_write_function(struct buffer *out, struct range range, const char *name,
                                     struct buffer *frames);

#endif
