/* What a runtime's files say is at each address. The latest entry for an address wins. */
#ifndef JITSYM_TOOL_RUNTIME_CODE_MAP_H
#define JITSYM_TOOL_RUNTIME_CODE_MAP_H

#include "util/range_tree.h"

/* Where a jitdump has a load and the records that go with it, as offsets. 0: it has none. */
struct load_place {
    uint64_t load, debug, unwinding, code;
};

enum gdb_name {
    GDB_NAME_UNASKED,
    GDB_NAME_NONE,
    GDB_NAME_PRESENT
};

/* An entry of a perf map or a jitdump, or a part of one that later entries have left. */
struct piece {
    struct range range, entry;
    const struct runtime_file *file;
    uint64_t name;           /* its offset in the file */
    struct load_place place; /* all zero in a perf map */
    enum gdb_name gdb_name;  /* whether gdb has a symbol of its own that starts here */
    bool is_withdrawn;       /* for good: its code has gone, or may never have been there */
    bool is_stale;           /* at this stop, the memory holds other code */
    bool has_frame;          /* its symbol file tells gdb how to unwind it */
    uint32_t symbol_file;    /* the number of the one that it is in; 0: none */
};

typedef VECTOR(struct piece *) piece_vector;

/* All zero is empty. */
struct code_map {
    struct range_tree tree;
    piece_vector in_order; /* as code_map_sort() has left it */
    bool is_unsorted;
};

/* Takes its addresses from the older pieces. Returns the map's copy. */
struct piece *code_map_add(struct code_map *map, struct piece piece);

/* NULL if there is none. */
struct piece *code_map_at(const struct code_map *map, uint64_t address);

/* The lowest piece that has an address in the range, or NULL. */
struct piece *code_map_first_in(const struct code_map *map, struct range range);

/* The code at `original` is mapped in the range too. Fills the range's gaps with its pieces. */
void code_map_mirror(struct code_map *map, struct range range, uint64_t original);

/* Brings `in_order` up to date. Returns whether that has changed. */
bool code_map_sort(struct code_map *map);

static inline bool piece_is_whole(const struct piece *piece)
{
    return piece->range.start == piece->entry.start && piece->range.end == piece->entry.end;
}

#endif
