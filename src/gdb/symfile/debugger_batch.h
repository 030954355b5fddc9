/*
 * Descriptions of blocks on their way into a debugger file: either whole new units, or one block
 * for a unit that is there. Encoding may fail and shows nothing. Placing cannot fail.
 */
#ifndef JITSYM_GDB_SYMFILE_DEBUGGER_BATCH_H
#define JITSYM_GDB_SYMFILE_DEBUGGER_BATCH_H

#include "gdb/symfile/debugger_file.h"

/* All zero is empty. It keeps its memory from one use to the next. */
struct debugger_batch {
    struct buffer bytes[AREA_COUNT]; /* AREA_LINES has only line programs */
    VECTOR(struct placement) placements;
    VECTOR(struct growing_unit *) units;
    enum naming naming;
};

/* For a file that is all zero: what comes before any block. */
void jitsym__debugger_batch_put_start(struct debugger_batch *batch, struct debugger_file *file);

/* Makes units of at most so many blocks, without room to grow. */
void jitsym__debugger_batch_put_units(struct debugger_batch *batch, struct debugger_file *file,
                                      struct block_list list, size_t most);

/* Changes the unit's state. If the block is not placed, restore the state's `registers`. */
void jitsym__debugger_batch_put_block(struct debugger_batch *batch, struct debugger_file *file,
                                      struct growing_unit *unit, const struct block *block);

bool jitsym__debugger_batch_has_failed(const struct debugger_batch *batch);

/* What the file will have used once it has the batch. */
struct elf_amounts jitsym__debugger_batch_total(const struct debugger_batch *batch,
                                                const struct debugger_file *file);

/* The file must have room for all of it, in its vectors too. Each leaves the batch empty. */
void jitsym__debugger_batch_place_units(struct debugger_batch *batch, struct debugger_file *file,
                                        size_t index);
void jitsym__debugger_batch_place_block(struct debugger_batch *batch, struct debugger_file *file,
                                        struct growing_unit *unit, size_t slot);

void jitsym__debugger_batch_clear(struct debugger_batch *batch);
void jitsym__debugger_batch_free(struct debugger_batch *batch);

#endif
