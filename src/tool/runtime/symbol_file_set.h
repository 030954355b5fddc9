/*
 * The ELF files in which gdb gets a runtime's code. Each holds neighbours, since gdb's look-ups go
 * wrong where one file's section spans another's code. A file never changes, so one that new code
 * falls into is replaced. It is then cut at that place, where more code is likely to follow.
 */
#ifndef JITSYM_TOOL_RUNTIME_SYMBOL_FILE_SET_H
#define JITSYM_TOOL_RUNTIME_SYMBOL_FILE_SET_H

#include "block/block.h"
#include "tool/runtime/code_map.h"

struct symbol_file {
    uint32_t number;
    struct range range; /* from its first piece to its last */
};

struct symbol_file_set {
    const char *prefix; /* each file's path is this and its number */
    /* The rest starts all zero. */
    VECTOR(struct symbol_file) files; /* in address order */
    VECTOR(size_t) piece_counts; /* of every file that was ever written, by its number less 1 */
};

/* What a file says of the piece. The caller frees it. */
struct block *symbol_file_set_record_of(struct piece *piece);

/* Makes the set describe these pieces, which are in address order. Exits if it cannot write. */
void symbol_file_set_update(struct symbol_file_set *set, const piece_vector *pieces);

#endif
