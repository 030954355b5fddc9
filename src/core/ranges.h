/* A set of addresses, as sorted ranges that do not touch. */
#ifndef JITSYM_CORE_RANGES_H
#define JITSYM_CORE_RANGES_H

#include "core/buffer.h"

struct range {
    uint64_t start, end;
};

/* All zero is empty. */
struct ranges {
    struct buffer items;
};

/* In any order. The set is of no use until it is finished, which returns 0 or -ENOMEM. */
void jitsym__ranges_add(struct ranges *ranges, uint64_t start, uint64_t end);
int jitsym__ranges_finish(struct ranges *ranges);

/* Keeps only what lies inside the bounds. */
void jitsym__ranges_clip(struct ranges *ranges, struct range bounds);

/* The range that holds the address, or NULL. */
const struct range *jitsym__ranges_find(const struct ranges *ranges, uint64_t address);

/* The bytes may wrap round the end of the address space. */
bool jitsym__ranges_overlap(const struct ranges *ranges, uint64_t address, uint64_t size);

/* Whether `outer` holds all of `inner`, once that is shifted. */
bool jitsym__ranges_contain(const struct ranges *outer, const struct ranges *inner, uint64_t shift);

#endif
