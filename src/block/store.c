#include "block/store.h"

#include "util/ordered.h"

struct block *jitsym__store_copy(struct store *store, const struct block *block, uint64_t start)
{
    if (!(block->flags & BLOCK_STORED))
        return jitsym__block_copy(block, start);
    size_t size = jitsym__block_record_size(block);
    struct block *copy = store_allocate(store, size);
    if (!copy)
        return NULL;
    memcpy(copy, block, size);
    copy->start = start;
    for (size_t i = 0; i < block_file_count(block); i++) {
        uint32_t file = block_file_at(block, i);
        if (file)
            store->files.by_number.items[file]->uses++;
    }
    return copy;
}

void jitsym__store_release(struct store *store, struct block *block)
{
    if (!(block->flags & BLOCK_STORED)) {
        free(block);
        return;
    }
    for (size_t i = 0, count = block_file_count(block); i < count; i++) {
        uint32_t file = block_file_at(block, i);
        if (file)
            file_names_release(&store->files, store->files.by_number.items[file]);
    }
    /* A debugger may stop the process while the index still lists it. This tells that it is gone.
     */
    STORE_IN_ORDER(block->size, 0);
    jitsym__arena_release(&store->arena, block);
}

void jitsym__store_free(struct store *store)
{
    jitsym__arena_free(&store->arena);
    jitsym__file_names_free(&store->files);
}
