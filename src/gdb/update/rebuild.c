#include "gdb/update/rebuild.h"

#include "gdb/breakpoints/announce.h"
#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/helper.h"
#include "gdb/breakpoints/trap_scan.h"

#include <errno.h>

enum {
    /* A debugger reads an entry anew at each change, so a removal cuts it into such pieces. */
    WATCHED_PIECE = 256
};

struct survivors {
    block_vector blocks;
    size_t place; /* the added block goes before this one */
    /* From the first to the last block that gdb must go on knowing. They stay in one entry. */
    size_t pinned_first, pinned_end;
    bool is_cut_at_place;
};

void jitsym__rebuild_cancel(struct entry *entry)
{
    while (entry->successors) {
        struct entry *successor = entry->successors;
        entry->successors = successor->sibling;
        jitsym__entry_free(successor);
    }
    entry->is_replaced = false;
}

static void find_survivors(struct survivors *survivors, const struct entry *entry,
                           const struct change *change)
{
    struct file_cursor cursor = {0};
    for (const struct block *block; (block = file_next(&entry->file, &cursor));) {
        if (change_removes(change, block))
            continue;
        vector_push(&survivors->blocks, block);
        survivors->place += change->added && block->start < change->added->start;
    }
}

static void find_pinned(struct survivors *survivors)
{
    bool is_filtering = jitsym__helper_is_filtering();
    for (size_t i = 0; i < survivors->blocks.count; i++) {
        const struct block *block = survivors->blocks.items[i];
        if (!(is_filtering && jitsym__helper_wants(block)) &&
            !jitsym__trap_scan_finds_breakpoint(block))
            continue;
        if (!survivors->pinned_end)
            survivors->pinned_first = i;
        survivors->pinned_end = i + 1;
    }
}

/*
 * A block that fills a hole joins a small entry. One at the growing edge of a thread's region cuts
 * the entry instead, or every block after it would rebuild that again.
 */
static bool should_absorb(const struct survivors *survivors, const struct change *change)
{
    const struct block *const *above = survivors->blocks.items + survivors->place;
    if (survivors->pinned_first < survivors->place && survivors->place < survivors->pinned_end)
        return true;
    return !jitsym__announce_is_free() && survivors->blocks.count < WATCHED_PIECE &&
           blocks_are_near(above[-1], change->added) == blocks_are_near(change->added, *above) &&
           !change_removes_any(change);
}

static void absorb(struct survivors *survivors, const struct block *added)
{
    vector_splice(&survivors->blocks, survivors->place, 0, &added, 1);
    if (survivors->pinned_end) {
        survivors->pinned_first += survivors->place <= survivors->pinned_first;
        survivors->pinned_end += survivors->place < survivors->pinned_end;
    }
}

/*
 * Where a full entry is cut anyway. A thread's region that goes on growing in the middle of an
 * entry would have each block written twice.
 */
static void cut_at_growing_edge(struct survivors *survivors)
{
    const struct block *const *added = survivors->blocks.items + survivors->place;
    size_t count = survivors->blocks.count;
    if (count < BLOCKS_IN_FILE || !survivors->place || survivors->place + 1 == count)
        return;
    bool is_near_below = blocks_are_near(added[-1], *added);
    survivors->is_cut_at_place = is_near_below != blocks_are_near(*added, added[1]);
    survivors->place += is_near_below;
}

static size_t piece_end(const struct survivors *survivors, size_t first, size_t largest)
{
    if (survivors->pinned_end && first == survivors->pinned_first)
        return survivors->pinned_end;
    size_t end =
        survivors->blocks.count - first > largest ? first + largest : survivors->blocks.count;
    if (survivors->is_cut_at_place && first < survivors->place && survivors->place < end)
        end = survivors->place;
    if (first < survivors->pinned_first && survivors->pinned_first < end)
        end = survivors->pinned_first;
    return end;
}

static int make_successors(struct rebuild *rebuild, struct entry *entry,
                           const struct survivors *survivors, bool shrinks)
{
    bool is_unwatched = jitsym__announce_is_free();
    size_t count = survivors->blocks.count;
    size_t largest = is_unwatched ? (count < BLOCKS_IN_FILE ? count : (count + 1) / 2)
                     : shrinks    ? WATCHED_PIECE
                                  : count;
    struct entry **link = &entry->successors;
    for (size_t first = 0, end; first < count; first = end, link = &(*link)->sibling) {
        end = piece_end(survivors, first, largest);
        bool is_pinned = survivors->pinned_end == end;
        *link = jitsym__entry_new((struct block_list){survivors->blocks.items + first, end - first},
                                  (struct file_room){.is_wanted = is_unwatched && !is_pinned});
        if (!*link)
            return -ENOMEM;
        (*link)->holds_breakpoints = is_pinned;
        (*link)->was_cut = !is_unwatched && (shrinks || entry->was_cut);
        rebuild->entry_count++;
    }
    return 0;
}

int jitsym__rebuild_entry(struct rebuild *rebuild, struct entry *entry, bool takes_added)
{
    const struct change *change = rebuild->change;
    size_t surviving = entry->file.live_count - jitsym__entry_count_removed(entry, change);
    entry->is_replaced = true;
    if (!surviving && !takes_added)
        return 0;
    struct survivors survivors = {0};
    if (!vector_reserve(&survivors.blocks, surviving + 1))
        return -ENOMEM;
    find_survivors(&survivors, entry, change);
    bool shrinks = surviving < entry->file.live_count;
    bool lands_inside = survivors.place && survivors.place < surviving;
    entry->is_replaced = shrinks || lands_inside || takes_added;

    int error = 0;
    if (entry->is_replaced) {
        if (jitsym__entry_status_may_hold_breakpoints(entry))
            find_pinned(&survivors);
        if (takes_added || (lands_inside && should_absorb(&survivors, change))) {
            absorb(&survivors, change->added);
            cut_at_growing_edge(&survivors);
            rebuild->has_added = true;
        } else {
            survivors.is_cut_at_place = lands_inside;
        }
        error = make_successors(rebuild, entry, &survivors, shrinks);
    }
    vector_free(&survivors.blocks);
    return error;
}
