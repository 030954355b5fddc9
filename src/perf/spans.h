/* The addresses that held code before, in bounded memory. It may cover more, never less. */
#ifndef JITSYM_PERF_SPANS_H
#define JITSYM_PERF_SPANS_H

#include "block/change.h"

enum {
    MOST_SPANS = 32
};

struct spans {
    size_t count;
    struct span {
        uint64_t low, high;
    } items[MOST_SPANS];
};

/* Notes what the change removes, and returns whether it adds a block where code was before. */
bool jitsym__spans_reused(struct spans *spans, const struct change *change);

#endif
