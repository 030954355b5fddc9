/* A set of addresses, as sorted ranges that do not touch. */
#ifndef JITSYM_UTIL_RANGES_H
#define JITSYM_UTIL_RANGES_H

#include "util/vector.h"

struct range {
    uint64_t start, end;
};

typedef VECTOR(struct range) range_vector;

/* Empty, with its start at or after its end, if the two do not overlap. */
static inline struct range range_within(struct range range, struct range bounds)
{
    return (struct range){range.start > bounds.start ? range.start : bounds.start,
                          range.end < bounds.end ? range.end : bounds.end};
}

/* All zero is empty. */
struct ranges {
    VECTOR(struct range);
};

/* In any order. The set is of no use until it is finished, which returns 0 or -ENOMEM. */
void jitsym__ranges_add(struct ranges *ranges, uint64_t start, uint64_t end);
int jitsym__ranges_finish(struct ranges *ranges);

/* Adds the part of `from` that lies inside the bounds, shifted. It may wrap round to address 0. */
void jitsym__ranges_add_shifted(struct ranges *ranges, const struct ranges *from,
                                struct range bounds, uint64_t shift);

/* The range that holds the address, or NULL. */
const struct range *jitsym__ranges_find(const struct ranges *ranges, uint64_t address);

/* The bytes may wrap round the end of the address space. */
bool jitsym__ranges_overlap(const struct ranges *ranges, uint64_t address, uint64_t size);

/* Whether `outer` holds all of `inner`. */
bool jitsym__ranges_contain(const struct ranges *outer, const struct ranges *inner);

#endif
