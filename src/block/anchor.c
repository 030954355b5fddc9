#include "block/anchor.h"

#include <stdlib.h>

_Alignas(uint64_t) unsigned char jitsym__anchor[ANCHOR_SIZE];

struct block *jitsym__anchor_copy(const struct block *block)
{
    size_t record_size = jitsym__block_record_size(block);
    size_t code_offset = align_up(record_size, sizeof(uint64_t));
    struct block *copy = calloc(1, code_offset + block->size);
    if (copy) {
        memcpy(copy, block, record_size);
        copy->start = (uintptr_t)copy + code_offset;
    }
    return copy;
}
