/*
 * Unwinders get one FDE for a whole region, once. Its rules are expressions, which look the PC's
 * layout up in a table with a slot for each byte of code. So a block comes and goes with a few
 * stores and no lock, and unwinding costs the same among any number of blocks.
 */
#ifndef JITSYM_UNWIND_REGION_H
#define JITSYM_UNWIND_REGION_H

#include "unwind/layouts.h"
#include "unwind/unwinders.h"
#include "util/objects.h"

enum {
    /* In a slot, beside its layout's number: a call may end with this byte. */
    SLOT_ENDS_CALL = MOST_LAYOUTS,
    /* Before the first byte's. They stay 0, and serve a PC that lies outside the region. */
    SPARE_SLOTS = 2
};

/* One FDE for the whole region. */
struct region_table {
    struct buffer eh_frame, eh_frame_hdr;
    size_t fde; /* its offset in the first of those */
};

struct region {
    struct range range;
    struct layouts *layouts;
    uint16_t *slots;
    struct range written; /* no slot outside it has ever been set */
    size_t backed_size;   /* in bytes of slots: how far pages were taken ahead */
    struct region_table table;
    struct region_table interrupted_table; /* on AArch64, for a frame that a signal has stopped */
    struct published_range *published;
    struct unwinders unwinders; /* that do not find it there, and so have it registered */
};

/* Registers it with no unwinder yet. Returns 0 or -ENOMEM; close the region in either case. */
int jitsym__region_open(struct region *region, struct range range, struct layouts *layouts);
void jitsym__region_close(struct region *region);

/* The block may lie partly outside. Without its code, any change of layout may follow a call. */
void jitsym__region_set_block(struct region *region, const struct block *block,
                              const layout_run_vector *runs, const unsigned char *code);

/* For a block that was set. Releases its layouts. */
void jitsym__region_clear_block(struct region *region, const struct block *block);

enum rule_reader {
    FOR_UNWINDER,
    FOR_INTERRUPTED_FRAME, /* in libgcc on AArch64 */
    FOR_DEBUGGER
};

/* rules.c: the rules of a region's FDE: DWARF expressions that read its slots and the table of
 * layouts. */
void jitsym__rules_put(struct buffer *out, const struct region *region,
                       const struct layouts *layouts, enum rule_reader reader);

#endif
