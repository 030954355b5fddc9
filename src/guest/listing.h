/* A generated source with one line for each guest instruction that has been translated. */
#ifndef JITSYM_GUEST_LISTING_H
#define JITSYM_GUEST_LISTING_H

#include "block/sources.h"
#include "guest/guest_options.h"
#include "guest/place.h"
#include "util/bounds.h"

#define LISTING_NAME "guest-listing.s"

/* Under LOCK_OUTPUTS. All zero but for `sources` is empty. */
struct listing {
    struct sources *sources;
    struct map lines; /* from the hash of a line's text to its number */
    uint32_t line_count;
    bool is_full;
};

/* What the emulator's disassembler says of the instruction, on one line. Empty if it has none. */
void jitsym__guest_listing_text(const struct guest_options *options, uint32_t space, uint64_t pc,
                                char text[LIMIT_INSTRUCTION_TEXT + 1]);

/*
 * Gives the place its line in options->listing, which grows if the instruction is new. Past the
 * limit of a source it gets none. Takes LOCK_OUTPUTS itself. Returns 0 or -ENOMEM.
 */
int jitsym__guest_listing_locate(const struct guest_options *options, uint32_t space,
                                 struct place *place);

#endif
