/*
 * Unwinders find the tables for a PC by asking glibc's _dl_find_object(), which takes no lock. The
 * library defines that function too: it answers for the ranges that are published here, and passes
 * every other question on.
 *
 * Ours is called only if it comes before glibc's in the process, so not after a dlopen() or in a
 * static program. Before glibc 2.35, and with musl, there is no such function.
 */
#ifndef JITSYM_UTIL_OBJECTS_H
#define JITSYM_UTIL_OBJECTS_H

#include "util/ranges.h"

#include <link.h>

struct published_range;

/*
 * Each is an .eh_frame_hdr. An unwinder asks for a caller by the byte before its return address,
 * and for a frame that a signal has interrupted by the PC itself. So where instructions are
 * aligned, the address tells the two apart.
 */
struct unwind_tables {
    const void *usual;
    const void *at_multiples_of_four; /* NULL: the same */
};

/* Both need LOCK_OUTPUTS. The first returns NULL without memory, and the second takes NULL too. */
struct published_range *jitsym__objects_publish(struct range code, struct unwind_tables tables);
void jitsym__objects_withdraw(struct published_range *published);

/* The loaded file that holds the address, and its extent. NULL if there is none, or no such call.
 */
const struct link_map *jitsym__objects_find_file(uint64_t address, struct range *extent);

#endif
