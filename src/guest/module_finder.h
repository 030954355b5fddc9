/* Looks up the PCs of one block, under either guest lock. */
#ifndef JITSYM_GUEST_MODULE_FINDER_H
#define JITSYM_GUEST_MODULE_FINDER_H

#include "guest/guest_set.h"
#include "guest/overlays.h"

struct module_finder {
    struct guest_set *set;
    uint32_t space;
    const void *cpu; /* whose MMU shows the space's memory; may be NULL */
    const struct logger *log;
    struct space_finder {
        const struct space *space;           /* may be NULL */
        const struct range_node *last_found; /* a segment */
    } own, shared, users;
    const struct range_node
        *only_segment; /* the last one found, if no other can hide a part of it */
    /* The overlay at a PC, which holds for the next few instructions too. */
    struct guest_hit contested, chosen;
    bool is_out_of_memory;
};

struct module_finder jitsym__module_finder_begin(struct guest_set *set, uint32_t space,
                                                 const void *cpu, const struct logger *log);

struct guest_hit jitsym__module_finder_search(struct module_finder *finder, uint64_t pc);

/*
 * The user's module that has the PC's code, or else the newest. It may have that code at another
 * of the memory's addresses.
 */
static inline struct guest_hit module_finder_find(struct module_finder *finder, uint64_t pc)
{
    /* Mostly it is in the segment of the PC before, and nothing else could be there. */
    const struct range_node *last = finder->only_segment;
    if (last && pc >= last->start && pc < last->end) {
        const struct mapping *mapping = last->value;
        return (struct guest_hit){mapping, mapping->module, pc - mapping->bias};
    }
    return jitsym__module_finder_search(finder, pc);
}

/* The PC, unless it lies in a mirror. */
static inline uint64_t module_finder_original(const struct module_finder *finder, uint64_t pc)
{
    return finder->set && finder->set->mirrors.count
               ? jitsym__mirrors_original(&finder->set->mirrors, finder->space, pc)
               : pc;
}

/* The same, and without a sign extension if the guest is known to have 32 bits. */
static inline uint64_t module_finder_plain_address(const struct module_finder *finder, uint64_t pc)
{
    const struct guest_set *set = finder->set;
    bool is_32_bit = set && (set->declared.address_bits == 32 || set->of_files.address_bits == 32);
    return is_32_bit ? mirrors_key(&set->mirrors, finder->space, pc)
                     : module_finder_original(finder, pc);
}

#endif
