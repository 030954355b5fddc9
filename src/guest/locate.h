/* From one guest PC to all that is known of it. This needs a guest lock. */
#ifndef JITSYM_GUEST_LOCATE_H
#define JITSYM_GUEST_LOCATE_H

#include "block/draft.h"
#include "guest/guest_options.h"
#include "guest/module_finder.h"
#include "guest/place.h"

/* For the PCs of one block, whose draft learns of any lack of memory. */
struct locator {
    struct draft *draft;
    const struct guest_options *options;
    struct module_finder guests;
    const struct mapping *only_mapping; /* in place of `guests`, unless it is NULL */
    /* The next PC is mostly in the same function, and in the same row or the next. */
    uint64_t function_end; /* up to here, the place's function stays the same */
    uint64_t place_end;    /* and up to here, all the rest too */
    const struct guest_line *line;
    uint64_t instance_end; /* up to here, the place's instance stays the innermost */
    /* A block goes to and fro between few files. The latest is first. */
    struct known_file {
        const char *name;
        uint32_t file;
    } files[2];
};

/* The draft's file for a name that belongs to a module, and so stays as it is. */
static inline uint32_t locate_file(struct locator *locator, const char *name)
{
    struct known_file *known = locator->files;
    if (known[0].name != name) {
        const struct known_file found =
            known[1].name == name
                ? known[1]
                : (struct known_file){name, jitsym__draft_file(locator->draft, name)};
        known[1] = known[0];
        known[0] = found;
    }
    return known[0].file;
}

/*
 * Moves the place, which is all zero or that of the block's PC before, to this PC. Returns true if
 * it is further on in the same function, line and inlined call, so that only its addresses change.
 */
bool jitsym__locate(struct locator *locator, uint64_t pc, struct place *place);

const char *jitsym__locate_readable(const struct locator *locator, struct guest_name *name);

/* Such code's name has only the PC, at which other spaces and other files can have other code. */
uint32_t jitsym__locate_unnamed_identity(const struct locator *locator, const struct place *place);

#endif
