#include "gdb/update/merge.h"

#include "gdb/breakpoints/announce.h"
#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/helper.h"
#include "gdb/breakpoints/mailbox.h"
#include "gdb/list/debugger.h"
#include "gdb/list/entry_table.h"

enum {
    FAN_IN = 8,
    FAN_IN_WITH_BREAKPOINTS = 16,
    /* Larger entries that a removal has cut would only be cut again. */
    LARGEST_REJOINED = 64,
    /* An entry is thin with fewer live blocks than one in so many, and not only a few dead ones. */
    THIN_SHARE = 4,
    FEW_DEAD = 64
};

struct run {
    size_t first, end, blocks;
};

typedef bool join_test(const struct entry *entry, size_t target);

/* With several threads, gdb loses hits or crashes if an entry with a breakpoint is replaced. */
static bool can_merge(const struct entry *entry, size_t target)
{
    return entry->file.live_count < target && !entry->never_merges &&
           !(entry->was_cut && target > LARGEST_REJOINED) &&
           !jitsym__entry_status_holds_breakpoint(entry);
}

static bool can_tidy(const struct entry *entry, size_t target)
{
    return entry->file.live_count < target && jitsym__entry_status_is_editable(entry);
}

static void extend_down(struct run *run, size_t target, join_test *can_join)
{
    while (run->blocks < target && run->first && can_join(entry_table_at(run->first - 1), target))
        run->blocks += entry_table_at(--run->first)->file.live_count;
}

static void extend_up(struct run *run, size_t target, join_test *can_join)
{
    while (run->blocks < target && entry_table_at(run->end) &&
           can_join(entry_table_at(run->end), target))
        run->blocks += entry_table_at(run->end++)->file.live_count;
}

static bool merge_entries(struct run run, bool holds_breakpoints)
{
    block_vector blocks = {0};
    bool was_cut = false;
    for (size_t i = run.first; i < run.end; i++) {
        jitsym__entry_list(entry_table_at(i), &blocks);
        was_cut |= entry_table_at(i)->was_cut;
    }
    const struct file_room room = {.is_wanted = !holds_breakpoints && jitsym__announce_is_free()};
    struct entry *merged = blocks.failed ? NULL : jitsym__entry_new(list_of(&blocks), room);
    vector_free(&blocks);
    if (merged) {
        merged->was_cut = was_cut;
        merged->holds_breakpoints = holds_breakpoints;
        jitsym__announce_replaced(run.first, run.end - run.first, merged);
    }
    return merged;
}

static bool is_mergeable(const struct entry *entry, size_t target)
{
    return entry->file.live_count < target && !entry->never_merges;
}

/* When a copy goes, gdb lifts the breakpoints of the entries that have gone before it. */
static bool has_no_copy(const struct entry *entry, size_t target)
{
    return is_mergeable(entry, target) && !helper_has_copy(entry);
}

/* Leaves out a large entry at either end, so that each block is rewritten only a few times. */
static void trim_large_ends(struct run *run)
{
    while (run->first < run->end) {
        size_t lowest = entry_table_at(run->first)->file.live_count;
        size_t highest = entry_table_at(run->end - 1)->file.live_count;
        if (2 * lowest > run->blocks) {
            run->first++;
            run->blocks -= lowest;
        } else if (2 * highest > run->blocks) {
            run->end--;
            run->blocks -= highest;
        } else {
            return;
        }
    }
}

/*
 * At each announcement, gdb searches every entry for every location of a breakpoint. So code that
 * is translated again and again must not leave an entry behind each time.
 *
 * Between the old entries and the new one, the traps stay in but gdb has no symbols for them. That
 * matters only if another thread can hit one, and then the helper makes up for it, unless gdb must
 * evaluate a condition.
 */
static bool merge_with_breakpoints(size_t position)
{
    bool is_alone = jitsym__debugger_has_one_thread();
    if (!is_alone && (!jitsym__helper_is_filtering() || jitsym__mailbox.request.evaluates_at_hits))
        return false;
    struct run run = {position, position, 0};
    extend_up(&run, BLOCKS_IN_FILE / 4, is_alone ? is_mergeable : has_no_copy);
    extend_down(&run, BLOCKS_IN_FILE / 2, is_alone ? is_mergeable : has_no_copy);
    trim_large_ends(&run);
    size_t announced = 0;
    for (size_t i = run.first; i < run.end; i++)
        announced += entry_table_at(i)->state == ENTRY_ANNOUNCED;
    return announced >= FAN_IN_WITH_BREAKPOINTS && merge_entries(run, true);
}

void jitsym__merge_beside_breakpoint(size_t position)
{
    if (entry_table_at(position)->never_merges || merge_with_breakpoints(position))
        return;
    struct run run = {position, position, 0};
    extend_down(&run, BLOCKS_IN_FILE / FAN_IN, can_merge);
    if (run.end - run.first > 1)
        merge_entries(run, false);
}

void jitsym__merge_around(size_t position)
{
    if (entry_table_at(position)->never_merges)
        return;
    /* Each merge lifts all its blocks past a target, so a block is rewritten once a level. */
    struct run run = {position, position + 1, entry_table_at(position)->file.live_count};
    for (size_t target = FAN_IN; target <= BLOCKS_IN_FILE; target *= FAN_IN) {
        if (run.blocks >= target)
            continue;
        extend_down(&run, target, can_merge);
        extend_up(&run, target, can_merge);
        if (run.blocks < target || !merge_entries(run, false) ||
            !can_merge(entry_table_at(run.first), target * FAN_IN))
            return;
        run.end = run.first + 1;
    }
}

void jitsym__merge_if_thin(const struct entry *entry)
{
    size_t live = entry->file.live_count;
    if (entry->file.placements.count < THIN_SHARE * live + FEW_DEAD ||
        !jitsym__entry_status_is_editable(entry))
        return;
    size_t position = jitsym__entry_table_position(entry);
    struct run run = {position, position + 1, live};
    extend_down(&run, BLOCKS_IN_FILE / THIN_SHARE, can_tidy);
    extend_up(&run, BLOCKS_IN_FILE / THIN_SHARE, can_tidy);
    merge_entries(run, false);
}
