#include "core/outline.h"

#include <stdlib.h>
#include <sys/mman.h>

void jitsym__outline_free(struct outline *outline)
{
    for (size_t i = 0; i < BUFFER_COUNT(&outline->blocks, struct block *); i++)
        free(((struct block **)outline->blocks.data)[i]);
    buffer_free(&outline->blocks);
    if (outline->memory)
        munmap(outline->memory, outline->memory_size);
    *outline = (struct outline){0};
}
