#include "gdb/list/entry.h"

#include "gdb/list/debugger.h"

/* Its buffers serve one entry after another. */
static struct debugger_batch shared_batch;

static bool has_hidden_blocks;

static die_writer *label_writer;

void jitsym__entry_label_with(die_writer *writer)
{
    label_writer = writer;
}

static struct entry *make_entry(struct block_list list, struct file_room room)
{
    struct entry *entry = calloc(1, sizeof *entry);
    shared_batch.naming = jitsym__debugger_naming();
    if (!entry || jitsym__debugger_growth_make_file(&entry->file, list, room, &shared_batch) != 0) {
        jitsym__entry_free(entry);
        return NULL;
    }
    if (has_hidden_blocks)
        jitsym__debugger_file_hide_marked(&entry->file);
    entry->link.symfile_addr = entry->file.elf.bytes;
    entry->link.symfile_size = entry->file.elf.size;
    return entry;
}

struct entry *jitsym__entry_new(struct block_list list, struct file_room room)
{
    shared_batch.put_more_dies = label_writer;
    return make_entry(list, room);
}

struct entry *jitsym__entry_new_on_anchors(struct block_list list)
{
    shared_batch.put_more_dies = NULL;
    return make_entry(list, (struct file_room){0});
}

void jitsym__entry_free(struct entry *entry)
{
    if (entry)
        jitsym__debugger_file_free(&entry->file);
    free(entry);
}

void jitsym__entry_free_buffers(void)
{
    jitsym__debugger_batch_free(&shared_batch);
}

void jitsym__entry_hide_block(struct entry *entry, const struct block *block)
{
    ((struct block *)block)->is_hidden_from_debugger = true;
    has_hidden_blocks = true;
    jitsym__debugger_file_hide_marked(&entry->file);
}

bool jitsym__entry_any_block(const struct entry *entry, bool (*test)(const struct block *block))
{
    struct file_cursor cursor = {0};
    for (const struct block *block; (block = file_next(&entry->file, &cursor));) {
        if (test(block))
            return true;
    }
    return false;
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
