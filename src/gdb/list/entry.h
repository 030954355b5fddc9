/* An entry is one ELF file on the debugger's list, with the blocks that it describes. */
#ifndef JITSYM_GDB_LIST_ENTRY_H
#define JITSYM_GDB_LIST_ENTRY_H

#include "block/change.h"
#include "gdb/list/jit_interface.h"
#include "gdb/symfile/debugger_growth.h"

enum entry_state {
    ENTRY_HELD,      /* the library is about to announce it */
    ENTRY_QUIET,     /* gdb has at most the helper's copy: see breakpoints/helper.h */
    ENTRY_ANNOUNCED, /* a debugger, if there is one, knows it */
};

struct entry {
    struct jit_code_entry link;
    uint64_t serial; /* rises with each change, so that the helper knows its copy's age */
    uint32_t state;
    bool is_code;      /* it describes real code, and is no catalog or stand-in */
    bool never_merges; /* under JITSYM_NO_MERGE, and in an object's ring */
    bool was_cut;      /* a removal under a debugger made it, and more are likely to follow */
    struct debugger_file file;
    struct entry *next_in_ring; /* see object_ring.h; NULL if it belongs to no object */

    /* While a change is planned. */
    bool is_replaced, holds_breakpoints;
    struct entry *successors;   /* the first of the entries that replace it */
    struct entry *sibling;      /* the next in a chain of new entries */
    struct entry *next_touched; /* the next entry that the same change affects */
};

/* Every call needs LOCK_OUTPUTS. */

/* Makes an entry for one block or more, which must outlive it. NULL without memory. */
struct entry *jitsym__entry_new(struct block_list list, struct file_room room);

/* The same for a catalog or a stand-in, whose blocks never run. */
struct entry *jitsym__entry_new_on_anchors(struct block_list list);

/* From now on, the writer adds its labels to each block of a new entry of real code. */
void jitsym__entry_label_with(die_writer *writer);

/* Takes NULL too. */
void jitsym__entry_free(struct entry *entry);

/* Frees the memory that is kept for making entries. */
void jitsym__entry_free_buffers(void);

/* Takes the block's names and lines out of this entry, and keeps them out of every later one. */
void jitsym__entry_hide_block(struct entry *entry, const struct block *block);

bool jitsym__entry_any_block(const struct entry *entry, bool (*test)(const struct block *block));

/* Appends the entry's blocks to the vector, in address order. */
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
