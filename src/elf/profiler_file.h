/*
 * The ELF files that profilers read: a head with the unwinding tables, the code, then symbols and
 * lines. The caller writes the code.
 */
#ifndef JITSYM_ELF_PROFILER_FILE_H
#define JITSYM_ELF_PROFILER_FILE_H

#include "block/list.h"

struct profiler_layout {
    /* The head starts at offset and address 0. The blocks lie in the code's addresses. */
    uint64_t code_offset, code_address, code_size;
    bool fold; /* one symbol for neighbouring blocks of one function */
};

enum {
    BUILD_ID_SIZE = 20
};

struct profiler_file {
    struct buffer bytes; /* the head, then what goes at tail_offset */
    size_t head_size;
    uint64_t tail_offset;
    unsigned char build_id[BUILD_ID_SIZE];
    bool has_frames; /* false if the tables did not fit before the code */
};

/* A code_offset that is enough for these blocks, wherever they are placed. */
uint64_t jitsym__profiler_file_head_bound(struct block_list list);

/* Returns 0 or -ENOMEM. The caller frees file->bytes in either case. */
int jitsym__profiler_file_write(struct profiler_file *file, struct block_list list,
                                const struct profiler_layout *layout);

/* Makes the build id of a written file out of a hash that no other file has. */
void jitsym__profiler_file_identify(struct profiler_file *file, uint64_t hash);

/* A header alone, for a file that is not finished. With a build id, perf would keep a copy. */
void jitsym__profiler_file_write_placeholder(struct buffer *out);

#endif
