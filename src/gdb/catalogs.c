#include "gdb/catalogs.h"

#include "gdb/descriptor.h"
#include "gdb/helper.h"
#include "gdb/listing.h"
#include "gdb/state.h"

#include <errno.h>

enum {
    /* gdb's work for each entry grows with their number, so small ones merge. */
    CATALOG_FAN_IN = 8,
    MOST_MERGED_FUNCTIONS = 32768
};

void jitsym__catalogs_start(struct catalogs *catalogs, const struct block_owner *owner)
{
    catalogs->owner = owner;
    catalogs->next = jitsym__gdb.catalogs;
    jitsym__gdb.catalogs = catalogs;
}

const struct catalog *jitsym__catalogs_find(const struct block *block, const struct scope *stretch)
{
    const struct catalogs *catalogs = jitsym__gdb.catalogs;
    while (catalogs && catalogs->owner != block->owner)
        catalogs = catalogs->next;
    const struct listed_catalog *listed =
        catalogs ? vector_last_at_or_below(catalogs, stretch->module) : NULL;
    return listed && listed->module == stretch->module ? &listed->catalog : NULL;
}

static int by_start(const void *a, const void *b)
{
    return compare_u64((*(const struct block *const *)a)->start,
                       (*(const struct block *const *)b)->start);
}

/* Puts the entry in the place of others, for the catalogs from `first` on. */
static void list_entry(struct catalogs *catalogs, size_t first, struct entry *entry,
                       struct entry *const *replaced, size_t count)
{
    jitsym__helper_admit(entry);
    jitsym__descriptor_link(entry);
    for (size_t i = 0; i < count; i++)
        jitsym__descriptor_unlink(replaced[i]);
    jitsym__listing_retire(replaced, count);
    jitsym__listing_publish(entry);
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
        is_possible = !jitsym__listing_holds_breakpoint(entries[i]);

    block_vector blocks = {0};
    for (size_t i = 0; is_possible && i < CATALOG_FAN_IN; i++)
        jitsym__entry_list(entries[i], &blocks);
    vector_sort(&blocks, by_start);
    struct entry *merged = is_possible && !blocks.failed
                               ? jitsym__entry_new(list_of(&blocks), (struct file_room){0})
                               : NULL;
    vector_free(&blocks);
    if (merged)
        list_entry(catalogs, first, merged, entries, CATALOG_FAN_IN);
    return merged;
}

int jitsym__catalogs_add(struct catalogs *catalogs, const struct module *module,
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
    list_entry(catalogs, catalogs->count - 1, entry, NULL, 0);
    while (merge_newest(catalogs))
        continue;
    return 0;
}

static void unlist_entry(struct entry *entry)
{
    jitsym__descriptor_unlink(entry);
    jitsym__listing_retire(&entry, 1);
}

void jitsym__catalogs_drop(struct catalogs *catalogs, const struct module *module)
{
    size_t index = 0;
    while (index < catalogs->count && catalogs->items[index].module != module->id)
        index++;
    if (index == catalogs->count)
        return;
    struct listed_catalog *listed = &catalogs->items[index];
    struct block_list list = list_of(&listed->catalog.blocks);
    if (listed->entry->file.live_count == list.count)
        unlist_entry(listed->entry);
    else
        jitsym__listing_blank(listed->entry, &(struct change){.owner = list.blocks[0]->owner,
                                                              .low = list_start(list),
                                                              .high = list_end(list)});
    jitsym__descriptor_lift_breakpoints();
    jitsym__catalog_free(&listed->catalog);
    vector_remove(catalogs, index);
}

void jitsym__catalogs_stop(struct catalogs *catalogs)
{
    struct catalogs **link = &jitsym__gdb.catalogs;
    while (*link != catalogs)
        link = &(*link)->next;
    *link = catalogs->next;
    for (size_t i = 0; i < catalogs->count; i++) {
        if (i + 1 == catalogs->count || catalogs->items[i + 1].entry != catalogs->items[i].entry)
            unlist_entry(catalogs->items[i].entry);
    }
    jitsym__descriptor_lift_breakpoints();
    FOR_EACH (listed, catalogs)
        jitsym__catalog_free(&listed->catalog);
    vector_free(catalogs);
}
