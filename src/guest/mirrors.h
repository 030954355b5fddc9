/* The several addresses by which a guest reaches one byte of its memory. */
#ifndef JITSYM_GUEST_MIRRORS_H
#define JITSYM_GUEST_MIRRORS_H

#include "util/vector.h"

struct mirror {
    uint64_t space;
    uint64_t start, last; /* not an end, since it may lie at the top of memory */
    uint64_t original;
};

enum {
    LONGEST_MIRROR_CHAIN = 8 /* of mirrors whose originals lie in mirrors */
};

/* All zero has none. A change needs both LOCK_GUESTS_EXCLUSIVE and LOCK_OUTPUTS. */
struct mirrors {
    VECTOR(struct mirror); /* by space and start; those of one space do not overlap */
    /* If not, an address means the same with and without sign extension. This needs no lock. */
    _Atomic bool is_64_bit;
};

/* What tools for MIPS print for the 32-bit address 0x80000000. */
#define LOWEST_SIGN_EXTENDED UINT64_C(0xffffffff80000000)

/* The other way to write a 32-bit address whose top bit is set. Any other address stays. */
static inline uint64_t twin_of(uint64_t address)
{
    const uint64_t high_half = ~(uint64_t)UINT32_MAX;
    bool has_twin = address >> 31 == 1 || address >> 31 == UINT64_MAX >> 31;
    return has_twin ? address ^ high_half : address;
}

/*
 * Replaces what the space's mirrors said of those addresses. Returns 0, -ENOMEM, -E2BIG past
 * LIMIT_MIRRORS, or -ELOOP if the original is itself seen through the new mirror.
 */
int jitsym__mirrors_add(struct mirrors *mirrors, struct mirror added);

/* The address itself unless it lies in a mirror. */
uint64_t jitsym__mirrors_original(const struct mirrors *mirrors, uint32_t space, uint64_t address);

/* Whether one of the mirrors shows that original in the space, and where. */
bool jitsym__mirrors_show(const struct mirrors *mirrors, const struct mirror *mirror,
                          uint32_t space, uint64_t original, uint64_t *address);

/* The same number for all addresses of one byte. */
static inline uint64_t mirrors_key(const struct mirrors *mirrors, uint32_t space, uint64_t address)
{
    uint64_t key = mirrors->count ? jitsym__mirrors_original(mirrors, space, address) : address;
    return key > UINT32_MAX && !mirrors->is_64_bit ? twin_of(key) : key;
}

#endif
