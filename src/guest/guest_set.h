/* The guests of one context. A change needs LOCK_GUESTS_EXCLUSIVE. */
#ifndef JITSYM_GUEST_GUEST_SET_H
#define JITSYM_GUEST_GUEST_SET_H

#include "guest/guest_memory.h"
#include "guest/mirrors.h"
#include "guest/space.h"

/* What is known of the guest's processor. 0 is unknown. */
struct architecture {
    uint16_t elf_machine;
    uint8_t address_bits;
};

/* All zero is empty. */
struct guest_set {
    struct range_tree spaces; /* numbered by their ids; none is empty */
    /* The set has one reference to each module of these two lists, which `older` links. */
    struct module *newest_module;  /* those that are mapped, by falling ids */
    struct module *unused_modules; /* those that no longer are */
    struct range_tree digests;     /* the mapped ones that can be shared, ranked by their ids */
    uint64_t last_order;
    uint32_t last_module_id;
    struct architecture of_files; /* the widest addresses of any, and the ELF files' machine */
    bool has_several_machines;
    _Atomic uint16_t elf_machine; /* as declared, or else as all its files have it; 0: unknown */
    _Atomic bool has_warned_of_overlays;

    /* What the emulator has said. It outlasts the guests. */
    struct architecture declared;
    struct guest_memory memory;
    struct mirrors mirrors;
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

/* Bits for the kinds of guest that have been unmapped. */
enum {
    UNMAPPED_LIST = 1,
    UNMAPPED_ELF_FILE = 2
};

/* Unmaps each guest of the space, or of JITSYM_ALL_SPACES, with code in the range. */
unsigned jitsym__guest_set_unmap(struct guest_set *set, uint32_t space, uint64_t address,
                                 uint64_t size, const struct logger *log);

/* Takes out a module that is no longer mapped, for the caller to release. NULL if there is none. */
struct module *jitsym__guest_set_take_unused(struct guest_set *set);

/* Unmaps the user's files. */
void jitsym__guest_set_unmap_users(struct guest_set *set, const struct logger *log);

/* Forgets the guests, but not what the emulator has said. */
void jitsym__guest_set_clear(struct guest_set *set);
void jitsym__guest_set_free(struct guest_set *set);

/* If the machine gives memory, modules may come back. */
void jitsym__guest_set_declare(struct guest_set *set, struct architecture declared,
                               struct guest_memory memory);

/* NULL if it has no guest. Needs either guest lock. */
static inline struct space *guest_set_space(const struct guest_set *set, uint64_t id)
{
    return range_tree_value_at(&set->spaces, id);
}

#endif
