/*
 * Overlays are pieces of a guest that take turns at one address. They come as sections of one
 * file, or as rival files, and only the bytes in guest memory say whose turn it is.
 */
#ifndef JITSYM_GUEST_OVERLAYS_H
#define JITSYM_GUEST_OVERLAYS_H

#include "guest/guest_memory.h"
#include "guest/space.h"

/* Which module has the code at some PC. All zero: none has. */
struct guest_hit {
    const struct mapping *mapping;
    struct module *module; /* the mapping's, or one of its overlays */
    uint64_t address;      /* at link time */
};

/* For the space's newest mapping. Marks it and the files that it is not simply to replace. */
void jitsym__overlays_find_rivals(struct space *space, struct mapping *newest, bool has_memory);
bool jitsym__overlays_are_rivals(const struct mapping *a, const struct mapping *b);

enum {
    OVERLAY_REACH = 64 /* bytes on each side of a PC, by which its overlay is recognised */
};

struct overlay_choice {
    struct guest_hit hit;
    const char *doubt;                   /* NULL, or why the bytes have not decided */
    const struct module *chosen, *other; /* with a doubt: two of those in question */
};

/*
 * `top` is what shows in the space. `place` is that of its PC. Returns 0 or -ENOMEM.
 */
int jitsym__overlays_choose(const struct space *space, struct guest_hit top,
                            const struct memory_place *place, struct overlay_choice *out);

#endif
