/* A whole guest as blocks: one a function, with one slot of never executed memory a line. */
#ifndef JITSYM_CORE_OUTLINE_H
#define JITSYM_CORE_OUTLINE_H

#include "core/block.h"

struct outline {
    struct buffer blocks; /* struct block *, in address order */
    void *memory;         /* mapped */
    size_t memory_size;
};

void jitsym__outline_free(struct outline *outline);

#endif
