#include "gdb/update/object_entries.h"

#include "gdb/breakpoints/announce.h"
#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/shared_code.h"
#include "gdb/breakpoints/standin.h"
#include "gdb/list/entry_table.h"
#include "gdb/list/object_ring.h"

#include <errno.h>

enum {
    /* A wider gap between two sections of an object may get other code later. */
    WIDEST_PADDING = 64
};

/* Several files take the entry's place, and gdb would disable a breakpoint that the first lacks. */
static void bridge_breakpoints(const struct entry *entry, const struct settings *settings)
{
    struct file_cursor cursor = {0};
    if (!jitsym__entry_status_may_hold_breakpoints(entry))
        return;
    for (const struct block *block; (block = file_next(&entry->file, &cursor));)
        jitsym__standin_add_briefly(settings, block);
}

void jitsym__object_entries_end(struct entry *entry, const struct settings *settings)
{
    /* The usual replacement does all that a lone entry needs. */
    if (!entry->next_in_ring || (entry->is_replaced && !is_in_ring_with_others(entry)))
        return;
    const struct entry *each = entry;
    do
        bridge_breakpoints(each, settings);
    while ((each = each->next_in_ring) != entry);
    jitsym__object_ring_dissolve(entry);
}

/* Cuts the entry that has blocks on both sides of the address, if there is one. */
static int cut_entry_at(uint64_t address, const struct settings *settings)
{
    size_t position = jitsym__entry_table_seek(address);
    struct entry *entry = entry_table_at(position);
    if (!entry || entry->file.first_start >= address)
        return 0;
    block_vector blocks = {0};
    jitsym__entry_list(entry, &blocks);
    if (blocks.failed)
        return -ENOMEM;
    size_t below = 0;
    while (blocks.items[below]->start < address)
        below++;
    const struct file_room none = {0};
    struct entry *lower = jitsym__entry_new((struct block_list){blocks.items, below}, none);
    struct entry *upper =
        jitsym__entry_new((struct block_list){blocks.items + below, blocks.count - below}, none);
    vector_free(&blocks);
    if (!lower || !upper || !vector_reserve(&jitsym__gdb.table, 1)) {
        jitsym__entry_free(lower);
        jitsym__entry_free(upper);
        return -ENOMEM;
    }
    lower->sibling = upper;
    lower->holds_breakpoints = upper->holds_breakpoints =
        jitsym__entry_status_holds_breakpoint(entry);
    jitsym__object_entries_end(entry, settings);
    bridge_breakpoints(entry, settings);
    jitsym__announce_replaced(position, 1, lower);
    jitsym__standin_prune(NULL);
    return 0;
}

/* Where the first listed block from the address on starts, in any context. */
static uint64_t next_listed_start(uint64_t address)
{
    const struct entry *entry = entry_table_at(jitsym__entry_table_seek(address));
    return entry
               ? file_block(&entry->file, jitsym__debugger_file_seek(&entry->file, address))->start
               : UINT64_MAX;
}

/* The functions that share an entry with the one at that index, which is the first of them. */
static struct block_list run_of_functions(const struct object *object, size_t first)
{
    struct block_list run = {(const void *)(object->functions.items + first), 1};
    uint64_t foreign_start = next_listed_start(list_start(run));
    for (; first + run.count < object->functions.count && run.count < BLOCKS_IN_FILE; run.count++) {
        uint64_t start = run.blocks[run.count]->start;
        const struct range *section = jitsym__ranges_find(&object->code, list_end(run) - 1);
        if (start >= foreign_start ||
            (start >= section->end && start - section->end > WIDEST_PADDING))
            break;
    }
    return run;
}

int jitsym__object_entries_plan(const struct object *object, const struct settings *settings,
                                struct entry **chain)
{
    struct entry **link = chain;
    *chain = NULL;
    for (size_t planned = 0, entry_count = 1; planned < object->functions.count; entry_count++) {
        const struct block_list run = run_of_functions(object, planned);
        if (cut_entry_at(list_start(run), settings) == 0 &&
            vector_reserve(&jitsym__gdb.table, entry_count))
            *link = jitsym__entry_new(run, (struct file_room){0});
        if (!*link) {
            jitsym__object_entries_cancel(*chain);
            return -ENOMEM;
        }
        link = &(*link)->sibling;
        planned += run.count;
    }
    jitsym__object_ring_make(*chain, object);
    return 0;
}

void jitsym__object_entries_cancel(struct entry *chain)
{
    for (struct entry *next; chain; chain = next) {
        next = chain->sibling;
        jitsym__entry_free(chain);
    }
}

void jitsym__object_entries_announce(struct entry *chain, bool is_replay, const struct logger *log)
{
    for (const struct entry *entry = chain; entry; entry = entry->sibling) {
        const struct change first = {.replay = is_replay,
                                     .added = file_block(&entry->file, (struct file_cursor){0})};
        jitsym__shared_code_update(&first, true, log);
    }
    for (struct entry *entry = chain, *next; entry; entry = next) {
        next = entry->sibling;
        entry->sibling = NULL;
        /* This keeps it from being quiet: the helper's filter knows too few of its names. */
        entry->holds_breakpoints = true;
        jitsym__announce_replaced(jitsym__entry_table_seek(entry->file.first_start), 0, entry);
    }
}
