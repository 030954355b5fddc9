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

/* Puts the entry in the place of others. */
static void put_on_list(struct entry *entry, struct entry *const *replaced, size_t count)
{
    jitsym__helper_admit(entry);
    jitsym__descriptor_insert(entry);
    for (size_t i = 0; i < count; i++)
        jitsym__descriptor_remove(replaced[i]);
    jitsym__announce_removed(replaced, count);
    jitsym__announce_added(entry);
}

/* Merges the newest entries, if enough of them have been merged equally often. */
static bool merge_newest(struct catalogs *catalogs)
{
    if (catalogs->groups.count < CATALOG_FAN_IN)
        return false;
    struct catalog_group *groups = &catalogs->groups.items[catalogs->groups.count - CATALOG_FAN_IN];
    struct entry *entries[CATALOG_FAN_IN];
    size_t functions = 0;
    for (size_t i = 0; i < CATALOG_FAN_IN; i++) {
        if (groups[i].merge_count != groups->merge_count)
            return false;
        entries[i] = groups[i].entry;
        functions += entries[i]->file.live_count;
    }
    bool is_possible = functions <= MOST_MERGED_FUNCTIONS;
    for (size_t i = 0; is_possible && i < CATALOG_FAN_IN; i++)
        is_possible = !jitsym__entry_status_holds_breakpoint(entries[i]);

    block_vector blocks = {0};
    for (size_t i = 0; is_possible && i < CATALOG_FAN_IN; i++)
        jitsym__entry_list(entries[i], &blocks);
    vector_sort(&blocks, by_start);
    struct entry *merged =
        is_possible && !blocks.failed ? jitsym__entry_new_on_anchors(list_of(&blocks)) : NULL;
    vector_free(&blocks);
    if (!merged)
        return false;
    put_on_list(merged, entries, CATALOG_FAN_IN);
    groups->entry = merged;
    groups->merge_count++;
    catalogs->groups.count -= CATALOG_FAN_IN - 1;
    return true;
}

int jitsym__catalog_entries_add(struct catalogs *catalogs, const struct module *module,
                                struct catalog *catalog)
{
    if (!catalog->blocks.count)
        return 0;
    struct catalog *kept = malloc(sizeof *kept);
    struct entry *entry = kept && vector_reserve(&catalogs->groups, 1) &&
                                  jitsym__range_tree_reserve(&catalogs->by_module, 1)
                              ? jitsym__entry_new_on_anchors(list_of(&catalog->blocks))
                              : NULL;
    if (!entry) {
        free(kept);
        return -ENOMEM;
    }
    *kept = *catalog;
    *catalog = (struct catalog){0};
    jitsym__range_tree_add(&catalogs->by_module, numbered_node(module->id, kept));
    vector_push(&catalogs->groups, (struct catalog_group){module->id, .entry = entry});
    put_on_list(entry, NULL, 0);
    while (merge_newest(catalogs))
        continue;
    return 0;
}

static void take_off_list(struct entry *entry)
{
    jitsym__descriptor_remove(entry);
    jitsym__announce_removed(&entry, 1);
}

static void free_catalog(struct catalog *catalog)
{
    jitsym__catalog_free(catalog);
    free(catalog);
}

void jitsym__catalog_entries_drop(struct catalogs *catalogs, const struct module *module)
{
    struct catalog *catalog = range_tree_value_at(&catalogs->by_module, module->id);
    if (!catalog)
        return;
    const struct catalog_group *group = vector_last_at_or_below(&catalogs->groups, module->id);
    struct block_list list = list_of(&catalog->blocks);
    if (group->entry->file.live_count == list.count) {
        take_off_list(group->entry);
        vector_remove(&catalogs->groups, group - catalogs->groups.items);
    } else {
        jitsym__announce_blanked(group->entry, &(struct change){.owner = list.blocks[0]->owner,
                                                                .low = list_start(list),
                                                                .high = list_end(list)});
    }
    jitsym__descriptor_lift_breakpoints();
    jitsym__range_tree_remove(&catalogs->by_module, module->id, 0);
    vector_trim(&catalogs->by_module);
    free_catalog(catalog);
}

void jitsym__catalog_entries_drop_all(struct catalogs *catalogs)
{
    FOR_EACH (group, &catalogs->groups)
        take_off_list(group->entry);
    jitsym__descriptor_lift_breakpoints();
    FOR_EACH (node, &catalogs->by_module)
        free_catalog(node->value);
    range_tree_free(&catalogs->by_module);
    vector_free(&catalogs->groups);
}
