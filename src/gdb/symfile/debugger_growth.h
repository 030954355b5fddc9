/*
 * Makes debugger files and adds blocks to them. It decides which unit takes a block, and how much
 * room to leave for later ones.
 */
#ifndef JITSYM_GDB_SYMFILE_DEBUGGER_GROWTH_H
#define JITSYM_GDB_SYMFILE_DEBUGGER_GROWTH_H

#include "gdb/symfile/debugger_batch.h"

enum {
    BLOCKS_IN_FILE = 4096 /* bounds the work of making a file anew */
};

struct file_room {
    bool is_wanted; /* if not, the file can only lose blocks */
    /* A neighbouring file that has filled up, from which to guess the room needed. May be NULL. */
    const struct debugger_file *model;
};

/*
 * Makes a file, which starts all zero, for one block or more. The batch is scratch space, and must
 * be empty. Returns 0 or -ENOMEM; free the file in either case.
 */
int jitsym__debugger_growth_make_file(struct debugger_file *file, struct block_list list,
                                      struct file_room room, struct debugger_batch *batch);

/* One block on its way into a file. */
struct file_addition {
    struct debugger_batch batch;
    struct debugger_file *file; /* NULL unless one is planned */
    enum {
        INTO_UNIT,
        AS_NEW_UNIT,
        WITH_UNIT_REWRITTEN
    } way;
    struct file_cursor at;
    struct register_set registers_before;
};

/*
 * Prepares to add the block, without changing what a debugger sees. Returns 0, -ENOMEM, or -ENOSPC
 * if the file has no room.
 */
int jitsym__debugger_growth_plan(struct file_addition *addition, struct debugger_file *file,
                                 const struct block *block);

/* One of these follows a plan, with no other change to the file in between. */
void jitsym__debugger_growth_apply(struct file_addition *addition);
void jitsym__debugger_growth_cancel(struct file_addition *addition);

#endif
