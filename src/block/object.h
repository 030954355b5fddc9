/* A JIT's own ELF object, with a record for each of its functions. */
#ifndef JITSYM_BLOCK_OBJECT_H
#define JITSYM_BLOCK_OBJECT_H

#include "block/block.h"
#include "util/ranges.h"

struct object {
    /* Loose records in address order, which do not overlap. */
    VECTOR(struct block *) functions;
    struct ranges code; /* its sections of code, which hold all of the functions */
    /* A copy for debuggers, which is linked and so has no relocations left to apply. */
    unsigned char *file;
    size_t file_size;
};

/* Also frees the records that `functions` still lists. Takes NULL too. */
void jitsym__object_free(struct object *object);

#endif
