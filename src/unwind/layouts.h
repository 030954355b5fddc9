/*
 * A layout says where one instruction's caller is and where its registers are saved. A context's
 * distinct layouts are numbered in a table that never moves, which unwinders read. The number of
 * one that no live block uses is given to a new layout.
 */
#ifndef JITSYM_UNWIND_LAYOUTS_H
#define JITSYM_UNWIND_LAYOUTS_H

#include "block/block.h"
#include "util/host.h"
#include "util/map.h"

enum {
    CONTEXT_LAYOUT, /* of the context's frame, and of code that no block describes */
    UNKNOWN_LAYOUT,
    MOST_LAYOUTS = 0x8000
};

/* Every field is a word, for DW_OP_deref. Each place is an offset from the CFA plus 1, or 0. */
struct layout {
    uintptr_t cfa_offset, cfa_register;
    uintptr_t base_place;  /* from that register, of a word that stands for it */
    uintptr_t return_mask; /* takes off a signature; 0 ends the stack here */
    uintptr_t return_place;
    uintptr_t kept_places[MOST_KEPT_REGISTERS]; /* in the order of the host's `kept` */
};

struct layout_use {
    uint32_t count; /* of the runs that have it; meaningless for the first two layouts */
    bool is_spare;  /* it is on that list, though it may have found a use since */
    uint16_t next_spare;
};

/* All zero is closed. */
struct layouts {
    const struct host *host;
    struct layout *table;
    VECTOR(struct layout_use) uses; /* of each layout in the table */
    size_t used_size;               /* of a layout, on this host */
    struct map numbers;             /* by hash, plus 1 */
    uint16_t first_spare;           /* 0 ends the list */
    bool is_full;
};

/* The layout from an offset on. */
struct layout_run {
    uint32_t offset, layout;
};

typedef VECTOR(struct layout_run) layout_run_vector;

/* A NULL frame is unknown. Returns 0 or -ENOMEM. */
int jitsym__layouts_open(struct layouts *layouts, const struct frame *context_frame);
void jitsym__layouts_close(struct layouts *layouts);

/*
 * Replaces the runs by the block's, each of which counts as a use of its layout until the next
 * call. While every layout of a full table is in use, a new one counts as unknown.
 */
int jitsym__layouts_list(struct layouts *layouts, const struct block *block,
                         layout_run_vector *runs);

static inline void layouts_use(struct layouts *layouts, size_t number)
{
    layouts->uses.items[number].count++;
}

void jitsym__layouts_release(struct layouts *layouts, size_t number);

#endif
