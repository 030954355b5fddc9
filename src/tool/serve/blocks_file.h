/* ELF files for the blocks of contexts whose gdb output is off, made from their records. */
#ifndef JITSYM_TOOL_SERVE_BLOCKS_FILE_H
#define JITSYM_TOOL_SERVE_BLOCKS_FILE_H

#include "tool/process/remote.h"
#include "tool/serve/file_store.h"

/* The path of one file for the blocks that may be on some thread's stack. NULL if there is none. */
const char *blocks_file_make(const struct library *library, struct file_store *store);

struct file_series {
    const char *prefix; /* each file's path is this and a number, from 0 on */
    /* The rest starts all zero. */
    const char *failure; /* why a file could not be written */
    size_t file_count;
    VECTOR(uint64_t) run_starts; /* of each block that follows a gap, or code with an entry */
};

/* Writes every block. With `has_no_entries`, also those of contexts whose gdb output is on. */
void blocks_file_write_all(const struct library *library, bool has_no_entries,
                           struct file_series *series);

#endif
