/* One guest address space: which module shows at each address. */
#ifndef JITSYM_GUEST_SPACE_H
#define JITSYM_GUEST_SPACE_H

#include "guest/module.h"

/* A module, or a part of it, at a place. */
struct mapping {
    struct module *module;
    uint64_t bias;
    uint64_t order;     /* a later load has a higher one */
    struct ranges code; /* at run time; not empty */
    bool hides_others;
    /*
     * A rival covers it, and no guest memory can bring it back yet. The outputs take it for gone,
     * and it holds a reference to its module in place of the set's.
     */
    bool is_dormant;
    bool has_rivals; /* other files for its addresses, which may be overlays */
};

/* A part of a mapping that no newer one hides. */
struct segment {
    uint64_t start, end;
    const struct mapping *mapping;
};

typedef VECTOR(struct segment) segment_vector;

struct space {
    uint64_t id;
    VECTOR(struct mapping *) mappings; /* oldest first */
    segment_vector visible;            /* in address order */
};

/* Puts it on top of the others. Returns 0 or -ENOMEM. The mapping stays the caller's to free. */
int jitsym__space_add(struct space *space, struct mapping *mapping);

/* Takes the mapping out in any case. -ENOMEM says that what it hid stays hidden. */
int jitsym__space_remove(struct space *space, size_t index);

static inline const struct segment *space_find(const struct space *space, uint64_t pc)
{
    const struct segment *segment = vector_last_at_or_below(&space->visible, pc);
    return segment && pc < segment->end ? segment : NULL;
}

#endif
