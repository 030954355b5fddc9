#include "block/anchor.h"

#include <stdlib.h>

_Alignas(uint64_t) unsigned char jitsym__anchor[ANCHOR_SIZE];

struct block *jitsym__anchor_copy(const struct block *block)
{
    struct block *loose = jitsym__block_copy(block, 0);
    if (!loose)
        return NULL;
    size_t code_offset = align_up(jitsym__block_record_size(loose), sizeof(uint64_t));
    struct block *copy = realloc(loose, code_offset + block->size);
    if (copy)
        copy->start = (uintptr_t)memset((char *)copy + code_offset, 0, block->size);
    else
        free(loose);
    return copy;
}
