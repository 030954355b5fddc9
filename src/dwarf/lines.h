/* One unit's part of .debug_line: a header that ends with its files, then the line program. */
#ifndef JITSYM_DWARF_LINES_H
#define JITSYM_DWARF_LINES_H

#include "dwarf/naming.h"
#include "elf/encoding.h"

enum {
    FILE_SLOTS = 32,
    LINES_NO_EFFECT = DW_LNS_set_basic_block, /* an opcode that debuggers ignore */
    LINE_HEADER_SIZE = 29,                    /* before the files */
    /* Offsets of the header's two lengths, each of what follows it. */
    LINE_TABLE_LENGTH = 0,
    LINE_HEADER_LENGTH = 6
};

/* All zero is empty. */
struct line_files {
    struct buffer table; /* as in the header, without the zero that ends it */
    uint32_t count;
    /* A cache by hash; a miss only lists a file twice. */
    struct file_slot {
        uint32_t offset, number;
    } slots[FILE_SLOTS];
    /* The stored name that was asked for last, and its number. */
    uint64_t latest_serial;
    uint32_t latest_number;
};

uint32_t jitsym__lines_find_file(struct line_files *files, const struct block *block, uint32_t file,
                                 struct buffer *user);

/* The number of one of a block's files; 0 for none. Without memory, marks `user` as failed. */
static inline uint32_t lines_file(struct line_files *files, const struct block *block,
                                  uint32_t file, struct buffer *user)
{
    if (!file || !(block->flags & BLOCK_STORED))
        return file ? jitsym__lines_find_file(files, block, file, user) : 0;
    uint64_t serial = block_stored_file(block, file)->serial;
    if (serial != files->latest_serial || !files->latest_number) {
        files->latest_number = jitsym__lines_find_file(files, block, file, user);
        files->latest_serial = serial;
    }
    return files->latest_number;
}

/* Adds a stretch's rows and marks to the program. */
void jitsym__lines_put_rows(struct buffer *program, struct line_files *files,
                            const struct block *block, const struct stretch *stretch,
                            enum naming naming);

/* The LINE_HEADER_SIZE bytes of a table of `size` bytes, whose files and their zero follow. */
void jitsym__lines_store_header(unsigned char *at, size_t files_size, size_t size);

/* Moves the rows up to the next LINES_NO_EFFECT to address 0, where readers take them for
 * discarded. */
void jitsym__lines_blank(unsigned char *at);

#endif
