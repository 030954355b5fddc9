#include "gdb/entry.h"

#include "elf/debugger_file.h"
#include "gdb/debugger.h"

enum {
    /* A guess at a file's size. What is left over is given back untouched. */
    USUAL_FIXED_SIZE = 1792,
    USUAL_SIZE_A_BLOCK = 256,
    SPARE_SIZE = USUAL_FIXED_SIZE + USUAL_SIZE_A_BLOCK,
    MOST_SPARES = 128
};

/* Entries of one block last only until the next merge, and malloc() is slow at their size. */
static struct entry *spares[MOST_SPARES];
static size_t spare_count;

static size_t file_offset(size_t block_count)
{
    return align_up(sizeof(struct entry) + block_count * sizeof(void *), sizeof(uint64_t));
}

static bool has_spare_size(struct block_list list, size_t file_size)
{
    return list.count == 1 && file_size <= SPARE_SIZE;
}

/* Writes the file behind room for the entry, and returns that allocation, or NULL. */
static struct entry *write_file(struct block_list list, size_t *size)
{
    size_t offset = file_offset(list.count);
    size_t room = USUAL_FIXED_SIZE + list.count * USUAL_SIZE_A_BLOCK;
    void *memory = list.count == 1 && spare_count ? spares[--spare_count] : malloc(offset + room);
    if (!memory)
        return NULL;
    struct buffer file = {.data = (unsigned char *)memory + offset, .capacity = room};
    void *fitted = NULL;
    if (jitsym__write_debugger_file(&file, list, jitsym__debugger_naming()) == 0)
        fitted = has_spare_size(list, file.size) ? memory : realloc(memory, offset + file.size);
    if (!fitted)
        free(memory);
    else if (file.on_heap)
        memcpy((char *)fitted + offset, file.data, file.size);
    *size = file.size;
    buffer_free(&file);
    return fitted;
}

struct entry *jitsym__entry_new(struct block_list list)
{
    size_t size;
    struct entry *entry = write_file(list, &size);
    if (!entry)
        return NULL;
    *entry = (struct entry){
        .link.symfile_addr = (unsigned char *)entry + file_offset(list.count),
        .link.symfile_size = size,
        .list = {memcpy(entry + 1, list.blocks, list.count * sizeof(void *)), list.count},
    };
    return entry;
}

void jitsym__entry_free(struct entry *entry)
{
    if (entry && has_spare_size(entry->list, entry->link.symfile_size) && spare_count < MOST_SPARES)
        spares[spare_count++] = entry;
    else
        free(entry);
}

void jitsym__entries_free_spares(void)
{
    while (spare_count)
        free(spares[--spare_count]);
}
