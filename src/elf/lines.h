/* One unit's part of .debug_line. */
#ifndef JITSYM_ELF_LINES_H
#define JITSYM_ELF_LINES_H

#include "block/block.h"

enum {
    FILE_SLOTS = 64
};

struct line_writer {
    struct buffer files, program;
    uint32_t file_count;
    /* A cache by hash; a miss only lists a file twice. */
    uint64_t used_slots;
    struct file_slot {
        const char *path;
        uint32_t number;
    } slots[FILE_SLOTS], first;
    char file_storage[256], program_storage[512];
};

void jitsym__lines_begin(struct line_writer *writer);

/* The file's number in the unit; 0 for an empty path. The path must outlive the writer. */
uint32_t jitsym__lines_file(struct line_writer *writer, const char *path);

void jitsym__lines_add(struct line_writer *writer, const struct block *block,
                       const struct stretch *stretch);
void jitsym__lines_finish(struct line_writer *writer, struct buffer *out);

#endif
