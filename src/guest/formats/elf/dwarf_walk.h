/* Visits the DIEs of a unit in order, without recursion: their depth is the guest's to choose.
 */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_WALK_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_WALK_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

enum {
    DEEPEST_DIE = 512 /* deeper ones are passed over */
};

struct dwarf_walk {
    Dwarf_Die path[DEEPEST_DIE]; /* from the unit's own DIE down to the current one */
    size_t depth;
    bool is_damaged;
};

static inline void walk_begin(struct dwarf_walk *walk, const Dwarf_Die *unit)
{
    walk->path[0] = *unit;
    walk->depth = 0;
    walk->is_damaged = false;
}

/* Takes the result of dwarf_child() or dwarf_siblingof(). */
static inline bool walk_has_found(struct dwarf_walk *walk, int status)
{
    walk->is_damaged |= status < 0;
    return status == 0;
}

/* The next DIE, which is a child of the current one only if `descends`. NULL at the end. */
static inline Dwarf_Die *walk_next(struct dwarf_walk *walk, bool descends)
{
    Dwarf_Die *die = &walk->path[walk->depth];
    if (descends && walk->depth + 1 < DEEPEST_DIE &&
        walk_has_found(walk, dwarf_child(die, die + 1)))
        return &walk->path[++walk->depth];
    for (; walk->depth; walk->depth--, die--) {
        if (walk_has_found(walk, dwarf_siblingof(die, die)))
            return die;
    }
    return NULL;
}

/* Whether its name becomes a part of its members' names. */
static inline bool is_named_scope(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

static inline bool is_lexical_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

#endif
