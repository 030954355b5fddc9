/* One ELF file on the debugger's list, and the blocks that it describes. */
#ifndef JITSYM_GDB_LIST_ENTRY_H
#define JITSYM_GDB_LIST_ENTRY_H

#include "block/change.h"
#include "gdb/list/jit_interface.h"
#include "gdb/symfile/debugger_growth.h"

enum entry_state {
    ENTRY_HELD,      /* the library is about to announce it */
    ENTRY_QUIET,     /* listed, but gdb has at most a copy: see helper.h */
    ENTRY_ANNOUNCED, /* a debugger, if there is one, knows it */
};

struct entry {
    struct jit_code_entry link;
    uint64_t serial; /* rises with each change, so that the helper knows its copy's age */
    uint32_t state;
    bool is_code;      /* of real blocks, not a catalog or a stand-in */
    bool never_merges; /* under JITSYM_NO_MERGE */
    bool was_cut;      /* by a removal under a debugger, where more are likely to follow */
    struct debugger_file file;

    /* While a change is planned. */
    bool is_replaced, holds_breakpoints;
    struct entry *successors;   /* that replace it */
    struct entry *sibling;      /* the next among successors */
    struct entry *next_touched; /* by the same change */
};

/* Every call needs LOCK_OUTPUTS. */

/* Refers to the blocks, of which there is at least one. NULL without memory. */
struct entry *jitsym__entry_new(struct block_list list, struct file_room room);

/* Takes NULL too. */
void jitsym__entry_free(struct entry *entry);

/* Frees the memory that is kept for making entries. */
void jitsym__entry_free_buffers(void);

/* Takes the block's names and lines out of this entry, and keeps them out of every later one. */
void jitsym__entry_hide_block(struct entry *entry, const struct block *block);

bool jitsym__entry_any_block(const struct entry *entry, bool (*test)(const struct block *block));

/* Appends its blocks in address order. */
void jitsym__entry_list(const struct entry *entry, block_vector *blocks);

/*
 * Moves the cursor on to the next block that the change removes, and returns that, or NULL. Start
 * with jitsym__debugger_file_seek() at change->low.
 */
const struct block *jitsym__entry_find_removed(const struct entry *entry,
                                               const struct change *change,
                                               struct file_cursor *cursor);

size_t jitsym__entry_count_removed(const struct entry *entry, const struct change *change);

#endif
