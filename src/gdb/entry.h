/* One ELF file on the debugger's list, and the blocks that it describes. */
#ifndef JITSYM_GDB_ENTRY_H
#define JITSYM_GDB_ENTRY_H

#include "block/list.h"

/* As "JIT Interface" in gdb's manual lays it out. */
struct jit_code_entry {
    struct jit_code_entry *next_entry, *prev_entry;
    const unsigned char *symfile_addr;
    uint64_t symfile_size;
};

enum entry_state {
    ENTRY_HELD,      /* the library is about to announce it, or is done with it */
    ENTRY_QUIET,     /* listed, but gdb has at most a copy: see helper.h */
    ENTRY_ANNOUNCED, /* a debugger, if there is one, knows it */
};

struct entry {
    struct jit_code_entry link;
    struct block_list list;
    uint64_t serial; /* rises with each entry of real blocks; 0 for a catalog or a stand-in */
    uint32_t state;
    bool solitary;    /* never merged */
    size_t small_run; /* about how many blocks were in small entries around it; 0: not counted */

    /* While a change is prepared. */
    bool doomed, holds_breakpoints;
    struct entry *successors, *sibling;
};

/* Every call needs the process lock. */

/* Refers to the blocks, of which there is at least one. NULL without memory. */
struct entry *jitsym__entry_new(struct block_list list);

/* Takes NULL too. May keep the memory for another entry. */
void jitsym__entry_free(struct entry *entry);
void jitsym__entries_free_spares(void);

#endif
