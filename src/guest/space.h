/* One guest address space: which module shows at each address. */
#ifndef JITSYM_GUEST_SPACE_H
#define JITSYM_GUEST_SPACE_H

#include "guest/module.h"
#include "util/range_tree.h"

/* A module, or a part of it, at a place. */
struct mapping {
    struct module *module;
    uint64_t bias;
    uint64_t order;                /* a later load has a higher one */
    struct ranges code;            /* at run time; not empty */
    struct range room_for_code[1]; /* most need no more */
    size_t index;                  /* among its space's mappings */
    struct mapping *next_gathered;
    bool is_gathered;
    bool hides_others;
    /*
     * A rival covers it, and no guest memory can bring it back yet. The outputs take it for gone,
     * and it holds a reference to its module in place of the set's.
     */
    bool is_dormant;
    bool has_rivals; /* other files for its addresses, which may be overlays */

    /* These two spare a new list from a file the look at every older one. See overlays.c. */
    bool awaits_rivals;
    struct mapping *older_self;
};

/*
 * An emulator may add a mapping for every function that it finds, so no change may look at them
 * all. The values in both trees are mappings.
 */
struct space {
    uint64_t id;
    VECTOR(struct mapping *) mappings; /* in no order */
    /* The *segments*: the parts of mappings that no newer one hides. The older, the higher the
     * rank. */
    struct range_tree visible;
    /*
     * Each whole range of a mapping's code of which some part is hidden, or has been. Its rank is
     * the mapping's order, and it is marked while the mapping awaits rivals.
     */
    struct range_tree covered;
    size_t rival_count; /* of the mappings that have rivals */
};

/*
 * Puts it on top of the others. Returns 0, or -ENOMEM with no change. The mapping stays the
 * caller's to free.
 */
int jitsym__space_add(struct space *space, struct mapping *mapping);

/*
 * A removal has two steps. Take out all the mappings that go before uncovering what any of them
 * hid, so that none shows only to go next. -ENOMEM says that some of what it hid stays hidden.
 */
void jitsym__space_take_out(struct space *space, const struct mapping *mapping);
int jitsym__space_uncover(struct space *space, const struct mapping *mapping);

/*
 * Each returns a chain that has every mapping with code in the ranges once, and may have others.
 * The second is for the space's newest mapping, and may leave out that one. If that is a list, it
 * may also leave out those that await no rivals.
 *
 * They need no memory, so there can be only one chain at a time. Empty it with next_gathered().
 */
struct mapping *jitsym__space_gather(struct space *space, const struct ranges *ranges);
struct mapping *jitsym__space_gather_below(struct space *space, const struct mapping *newest);

/* Takes the first mapping off the chain. NULL at its end. */
static inline struct mapping *next_gathered(struct mapping **chain)
{
    struct mapping *first = *chain;
    if (first) {
        *chain = first->next_gathered;
        first->is_gathered = false;
    }
    return first;
}

void jitsym__space_end_wait_for_rivals(struct space *space, struct mapping *mapping);

#endif
