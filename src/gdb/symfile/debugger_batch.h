/*
 * A batch holds encoded blocks until they are placed in a debugger file: either whole new units, or
 * one block for an existing unit. Encoding may fail, but leaves the file as the debugger sees it.
 * Placing cannot fail.
 */
#ifndef JITSYM_GDB_SYMFILE_DEBUGGER_BATCH_H
#define JITSYM_GDB_SYMFILE_DEBUGGER_BATCH_H

#include "gdb/symfile/debugger_file.h"

typedef void die_writer(const struct unit_writer *writer, const struct block *block);

/* All zero is empty. It keeps its memory from one use to the next. */
struct debugger_batch {
    struct buffer bytes[AREA_COUNT]; /* AREA_LINES has only line programs */
    VECTOR(struct placement) placements;
    VECTOR(struct growing_unit *) units;
    enum naming naming;
    die_writer *put_more_dies; /* after those of each block; may be NULL */
};

/* Encodes what a new file has before its first block. The file must be all zero. */
void jitsym__debugger_batch_put_start(struct debugger_batch *batch, struct debugger_file *file);

/* Encodes the blocks as units of at most `most` blocks each, without room to grow. */
void jitsym__debugger_batch_put_units(struct debugger_batch *batch, struct debugger_file *file,
                                      struct block_list list, size_t most);

/*
 * Encodes one more block for a unit. If it is not placed after all, the caller must restore
 * `registers` in the unit's state.
 */
void jitsym__debugger_batch_put_block(struct debugger_batch *batch, struct debugger_file *file,
                                      struct growing_unit *unit, const struct block *block);

bool jitsym__debugger_batch_has_failed(const struct debugger_batch *batch);

/* How much of the file will be in use once the batch is placed. */
struct elf_amounts jitsym__debugger_batch_total(const struct debugger_batch *batch,
                                                const struct debugger_file *file);

/* These move the batch into the file, which must have room for it, also in its vectors. */
void jitsym__debugger_batch_place_units(struct debugger_batch *batch, struct debugger_file *file,
                                        size_t index);
void jitsym__debugger_batch_place_block(struct debugger_batch *batch, struct debugger_file *file,
                                        struct growing_unit *unit, size_t slot);

void jitsym__debugger_batch_clear(struct debugger_batch *batch);
void jitsym__debugger_batch_free(struct debugger_batch *batch);

#endif
