/*
 * The ELF file of one entry on the debugger's list. It describes code, but contains none. Blocks
 * can be added and removed in place, each in constant time, and the file is valid after every
 * store.
 */
#ifndef JITSYM_GDB_SYMFILE_DEBUGGER_FILE_H
#define JITSYM_GDB_SYMFILE_DEBUGGER_FILE_H

#include "gdb/symfile/growing_unit.h"

/* Where in the file a block is described. The numbers are offsets. */
struct placement {
    const struct block *block; /* NULL once it has gone */
    uint32_t marker;           /* in its unit's DIEs */
    uint32_t rows;             /* in its unit's line program */
    uint32_t symbols, frame;   /* in their areas */
};

/* One that is all zero may be freed too. */
struct debugger_file {
    size_t live_count;
    uint64_t first_start, last_start, end; /* of its live blocks */
    VECTOR(struct placement) placements;   /* in the order in which they came; never moves */
    VECTOR(struct growing_unit *) units;   /* in address order; none is empty */
    struct growing_elf elf;
    struct abbreviations abbreviations;
    uint8_t marker_code, dead_block_code, dead_unit_code;
};

void jitsym__debugger_file_free(struct debugger_file *file);

/* A place among the live blocks, in address order. All zero is the first. */
struct file_cursor {
    size_t unit, slot;
};

/* The first block that starts at or after the address. */
struct file_cursor jitsym__debugger_file_seek(const struct debugger_file *file, uint64_t address);

static inline const struct block *unit_block(const struct debugger_file *file,
                                             const struct growing_unit *unit, size_t slot)
{
    return file->placements.items[unit->order.items[slot]].block;
}

/* NULL at the end. */
static inline const struct block *file_block(const struct debugger_file *file,
                                             struct file_cursor cursor)
{
    return cursor.unit < file->units.count
               ? unit_block(file, file->units.items[cursor.unit], cursor.slot)
               : NULL;
}

static inline void file_advance(const struct debugger_file *file, struct file_cursor *cursor)
{
    if (++cursor->slot == file->units.items[cursor->unit]->order.count)
        *cursor = (struct file_cursor){cursor->unit + 1, 0};
}

/* The block at the cursor, which advances; NULL at the end. */
static inline const struct block *file_next(const struct debugger_file *file,
                                            struct file_cursor *cursor)
{
    const struct block *block = file_block(file, *cursor);
    if (block)
        file_advance(file, cursor);
    return block;
}

/* Blanks the block at the cursor, which moves on to the next. Needs no memory. */
void jitsym__debugger_file_remove(struct debugger_file *file, struct file_cursor *cursor);

/* Blanks the unit at that index, with the blocks that are left in it. */
void jitsym__debugger_file_drop_unit(struct debugger_file *file, size_t index);

/* Recomputes the addresses of the file's first and last block, after its units have changed. */
void jitsym__debugger_file_update_bounds(struct debugger_file *file);

/* Call it before the owner is freed, so that a new owner at its address is not taken for it. */
void jitsym__debugger_file_forget_owner(struct debugger_file *file,
                                        const struct block_owner *owner);

/* Takes the names and lines from the blocks that are marked as hidden. Their frames stay. */
void jitsym__debugger_file_hide_marked(struct debugger_file *file);

#endif
