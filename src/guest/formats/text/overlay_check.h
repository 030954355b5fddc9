/* Finds out whether a file puts the code of several overlays at one address. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_OVERLAY_CHECK_H
#define JITSYM_GUEST_FORMATS_TEXT_OVERLAY_CHECK_H

#include "guest/formats/text/text_file.h"

struct overlay_part {
    uint64_t owner; /* any number that is the same for all code of one segment */
    struct range range;
};

/* All zero at first. */
struct overlay_parts {
    VECTOR(struct overlay_part);
};

/* The size is 0 if unknown. */
void jitsym__overlay_check_note(struct overlay_parts *parts, uint64_t owner, uint64_t address,
                                uint64_t size);

/* Takes the result so far and returns the new one. Warns of overlays, and frees the parts. */
int jitsym__overlay_check_finish(struct overlay_parts *parts, struct text_file *file, int error);

#endif
