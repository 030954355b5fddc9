/* The guests of one context. A change needs LOCK_GUESTS_EXCLUSIVE. */
#ifndef JITSYM_GUEST_SET_H
#define JITSYM_GUEST_SET_H

#include "guest/space.h"

/* All zero is empty. */
struct guest_set {
    VECTOR(struct space) spaces;     /* by their ids */
    VECTOR(struct module *) modules; /* each with one reference */
    size_t unused_count;             /* of the modules that no mapping has */
    uint64_t last_order;
    uint32_t last_module_id;
};

/* The space of the files that the user has brought. They hide all others, and are never unloaded.
 */
#define USERS_SPACE (UINT64_C(1) << 32)

/* Where a load puts a module. */
struct guest_placement {
    uint64_t space;
    uint64_t bias;
    struct range bounds; /* the part of the module, at link time */
};

/* Returns a new reference, or NULL. Takes LOCK_GUESTS_SHARED itself. */
struct module *jitsym__guest_set_find_module(const struct guest_set *set,
                                             const struct digest *digest);

/* Maps the module, and unmaps what it replaces. Returns 0 or -ENOMEM. */
int jitsym__guest_set_map(struct guest_set *set, struct module *module,
                          struct guest_placement placement, const struct logger *log);

/* Unmaps each guest of the space, or of JITSYM_ALL_SPACES, that has code in the range. */
void jitsym__guest_set_unmap(struct guest_set *set, uint32_t space, uint64_t address, uint64_t size,
                             const struct logger *log);

/* Takes out a module that is no longer mapped, for the caller to release. NULL if there is none. */
struct module *jitsym__guest_set_take_unused(struct guest_set *set);

void jitsym__guest_set_free(struct guest_set *set);

/* For looking up the PCs of one block, under either guest lock. */
struct guest_view {
    struct space_view {
        const struct space *space; /* may be NULL */
        const struct segment *last_found;
    } own, shared, users;
};

struct guest_view jitsym__guest_set_view(const struct guest_set *set, uint32_t space);

/* The user's mapping that has code at the PC, or else the newest, or NULL. */
const struct mapping *jitsym__guest_set_find(struct guest_view *view, uint64_t pc);

#endif
