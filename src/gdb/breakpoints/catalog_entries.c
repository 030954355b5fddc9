#include "gdb/breakpoints/catalog_entries.h"

#include "gdb/breakpoints/announce.h"
#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/helper.h"
#include "gdb/list/descriptor.h"

#include <errno.h>

enum {
    /* gdb's work for each entry grows with their number, so small ones merge. */
    CATALOG_FAN_IN = 8,
    MOST_MERGED_FUNCTIONS = 32768
};

static int by_start(const void *a, const void *b)
{
    return compare_u64((*(const struct block *const *)a)->start,
                       (*(const struct block *const *)b)->start);
}

/* Puts the entry in the place of others, for the catalogs from `first` on. */
static void put_on_list(struct catalogs *catalogs, size_t first, struct entry *entry,
                        struct entry *const *replaced, size_t count)
{
    jitsym__helper_admit(entry);
    jitsym__descriptor_insert(entry);
    for (size_t i = 0; i < count; i++)
        jitsym__descriptor_remove(replaced[i]);
    jitsym__announce_removed(replaced, count);
    jitsym__announce_added(entry);
    for (size_t i = first; i < catalogs->count; i++) {
        catalogs->items[i].entry = entry;
        catalogs->items[i].merge_count += count > 0;
    }
}

/* Merges the newest entries, if enough of them have been merged equally often. */
static bool merge_newest(struct catalogs *catalogs)
{
    struct entry *entries[CATALOG_FAN_IN];
    size_t first = catalogs->count;
    size_t functions = 0;
    for (size_t count = 0; count < CATALOG_FAN_IN; count++) {
        if (!first || catalogs->items[first - 1].merge_count != vector_last(catalogs).merge_count)
            return false;
        entries[count] = catalogs->items[first - 1].entry;
        functions += entries[count]->file.live_count;
        while (first && catalogs->items[first - 1].entry == entries[count])
            first--;
    }
    bool is_possible = functions <= MOST_MERGED_FUNCTIONS;
    for (size_t i = 0; is_possible && i < CATALOG_FAN_IN; i++)
        is_possible = !jitsym__entry_status_holds_breakpoint(entries[i]);

    block_vector blocks = {0};
    for (size_t i = 0; is_possible && i < CATALOG_FAN_IN; i++)
        jitsym__entry_list(entries[i], &blocks);
    vector_sort(&blocks, by_start);
    struct entry *merged = is_possible && !blocks.failed
                               ? jitsym__entry_new(list_of(&blocks), (struct file_room){0})
                               : NULL;
    vector_free(&blocks);
    if (merged)
        put_on_list(catalogs, first, merged, entries, CATALOG_FAN_IN);
    return merged;
}

int jitsym__catalog_entries_add(struct catalogs *catalogs, const struct module *module,
                                struct catalog *catalog)
{
    if (!catalog->blocks.count)
        return 0;
    struct entry *entry = vector_reserve(catalogs, 1)
                              ? jitsym__entry_new(list_of(&catalog->blocks), (struct file_room){0})
                              : NULL;
    if (!entry)
        return -ENOMEM;
    vector_push(catalogs, (struct listed_catalog){.module = module->id, .catalog = *catalog});
    *catalog = (struct catalog){0};
    put_on_list(catalogs, catalogs->count - 1, entry, NULL, 0);
    while (merge_newest(catalogs))
        continue;
    return 0;
}

static void take_off_list(struct entry *entry)
{
    jitsym__descriptor_remove(entry);
    jitsym__announce_removed(&entry, 1);
}

void jitsym__catalog_entries_drop(struct catalogs *catalogs, const struct module *module)
{
    size_t index = 0;
    while (index < catalogs->count && catalogs->items[index].module != module->id)
        index++;
    if (index == catalogs->count)
        return;
    struct listed_catalog *listed = &catalogs->items[index];
    struct block_list list = list_of(&listed->catalog.blocks);
    if (listed->entry->file.live_count == list.count)
        take_off_list(listed->entry);
    else
        jitsym__announce_blanked(listed->entry, &(struct change){.owner = list.blocks[0]->owner,
                                                                 .low = list_start(list),
                                                                 .high = list_end(list)});
    jitsym__descriptor_lift_breakpoints();
    jitsym__catalog_free(&listed->catalog);
    vector_remove(catalogs, index);
}

void jitsym__catalog_entries_drop_all(struct catalogs *catalogs)
{
    for (size_t i = 0; i < catalogs->count; i++) {
        if (i + 1 == catalogs->count || catalogs->items[i + 1].entry != catalogs->items[i].entry)
            take_off_list(catalogs->items[i].entry);
    }
    jitsym__descriptor_lift_breakpoints();
    FOR_EACH (listed, catalogs)
        jitsym__catalog_free(&listed->catalog);
    vector_free(catalogs);
}
