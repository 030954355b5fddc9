#include "gdb/entry.h"

#include "gdb/debugger.h"
#include "gdb/state.h"

struct entry *jitsym__entry_new(struct block_list list, struct file_room room)
{
    struct entry *entry = calloc(1, sizeof *entry);
    jitsym__gdb.batch.naming = jitsym__debugger_naming();
    if (!entry ||
        jitsym__debugger_growth_make_file(&entry->file, list, room, &jitsym__gdb.batch) != 0) {
        jitsym__entry_free(entry);
        return NULL;
    }
    if (jitsym__gdb.has_hidden_blocks)
        jitsym__debugger_file_hide_marked(&entry->file);
    entry->link.symfile_addr = entry->file.elf.bytes;
    entry->link.symfile_size = entry->file.elf.size;
    return entry;
}

void jitsym__entry_free(struct entry *entry)
{
    if (entry)
        jitsym__debugger_file_free(&entry->file);
    free(entry);
}

void jitsym__entry_list(const struct entry *entry, block_vector *blocks)
{
    struct file_cursor cursor = {0};
    if (!vector_reserve(blocks, entry->file.live_count + 1))
        return;
    for (const struct block *block; (block = file_next(&entry->file, &cursor));)
        vector_push(blocks, block);
}

const struct block *jitsym__entry_find_removed(const struct entry *entry,
                                               const struct change *change,
                                               struct file_cursor *cursor)
{
    for (const struct block *block;
         (block = file_block(&entry->file, *cursor)) && block->start < change->high;
         file_advance(&entry->file, cursor)) {
        if (block != change->added && change_removes(change, block))
            return block;
    }
    return NULL;
}

size_t jitsym__entry_count_removed(const struct entry *entry, const struct change *change)
{
    size_t count = 0;
    for (struct file_cursor cursor = jitsym__debugger_file_seek(&entry->file, change->low);
         jitsym__entry_find_removed(entry, change, &cursor); file_advance(&entry->file, &cursor))
        count++;
    return count;
}
