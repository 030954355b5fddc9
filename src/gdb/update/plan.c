#include "gdb/update/plan.h"

#include "gdb/breakpoints/announce.h"
#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/helper.h"
#include "gdb/breakpoints/sites.h"
#include "gdb/list/debugger.h"
#include "gdb/list/entry_table.h"
#include "gdb/update/merge.h"
#include "gdb/update/rebuild.h"

#include <errno.h>

enum {
    LARGE_FILE = 4 << 20
};

static void touch(struct plan *plan, struct entry *entry)
{
    entry->next_touched = plan->touched;
    plan->touched = entry;
}

static bool is_beside(const struct entry *entry, const struct block *block)
{
    return entry && is_near((struct range){entry->file.first_start, entry->file.end}, block);
}

/* Such an entry is left as it is, and the blocks beside it start another. */
static bool is_well_filled(const struct entry *entry)
{
    return entry->file.live_count >= BLOCKS_IN_FILE / 2 ||
           entry->file.elf.used.bytes[AREA_INFO] + entry->file.elf.used.bytes[AREA_LINES] >=
               LARGE_FILE;
}

static bool can_grow(const struct entry *entry)
{
    return entry && entry->file.live_count < BLOCKS_IN_FILE &&
           jitsym__entry_status_is_editable(entry);
}

/* For a block between two entries. One that is near it wins, even if it can take no more. */
static struct entry *pick_neighbour(struct entry *lower, struct entry *upper,
                                    const struct block *block)
{
    bool near_lower = is_beside(lower, block);
    bool near_upper = is_beside(upper, block);
    if (near_lower != near_upper)
        return near_lower ? lower : upper;
    return lower && (can_grow(lower) || !can_grow(upper)) ? lower : upper;
}

static int plan_own_entry(struct plan *plan, const struct change *change, struct file_room room)
{
    plan->added = jitsym__entry_new((struct block_list){&change->added, 1}, room);
    return plan->added ? 0 : -ENOMEM;
}

/* `around` is the entry that has blocks on both sides of it, or NULL. */
static int plan_unseen_addition(struct plan *plan, struct rebuild *rebuild, size_t position,
                                struct entry *around)
{
    const struct block *block = rebuild->change->added;
    struct entry *entry =
        around ? around
               : pick_neighbour(entry_table_at(position - 1), entry_table_at(position), block);
    if (can_grow(entry)) {
        plan->addition.batch.naming = jitsym__debugger_naming();
        int error = jitsym__debugger_growth_plan(&plan->addition, &entry->file, block);
        plan->grown = error ? NULL : entry;
        if (error != -ENOSPC)
            return error;
    }
    if (around || (can_grow(entry) && !is_well_filled(entry))) {
        plan->rebuilt_with_added = entry;
        return jitsym__rebuild_entry(rebuild, entry, true);
    }
    bool has_model = entry && is_well_filled(entry);
    return plan_own_entry(plan, rebuild->change,
                          (struct file_room){true, has_model ? &entry->file : NULL});
}

/* Every removed block starts in the change's range, which is the hull of those that go. */
static int plan_removals(struct plan *plan, struct rebuild *rebuild, const struct entry *planned)
{
    const struct change *change = rebuild->change;
    struct entry *entry;
    for (size_t position = jitsym__entry_table_seek(change->low);
         (entry = entry_table_at(position)) && entry->file.first_start < change->high; position++) {
        size_t count = entry == planned ? 0 : jitsym__entry_count_removed(entry, change);
        if (!count)
            continue;
        touch(plan, entry);
        bool stays = entry == plan->grown ||
                     (count < entry->file.live_count && jitsym__entry_status_is_editable(entry));
        if (!stays && jitsym__rebuild_entry(rebuild, entry, false) != 0)
            return -ENOMEM;
    }
    return 0;
}

static int plan_change(struct plan *plan, struct rebuild *rebuild, bool never_merges)
{
    const struct change *change = rebuild->change;
    struct entry *planned = NULL;
    int error = 0;
    if (change->added) {
        size_t position = jitsym__entry_table_seek(change->added->start);
        struct entry *around = entry_table_at(position);
        if (around && (around->file.first_start > change->added->start ||
                       (around->never_merges && !around->next_in_ring)))
            around = NULL;
        plan->is_added_unseen =
            !never_merges && (!jitsym__debugger_attached() || !jitsym__helper_wants(change->added));
        if (plan->is_added_unseen) {
            error = plan_unseen_addition(plan, rebuild, position, around);
            planned = plan->rebuilt_with_added;
        } else if (around) {
            error = jitsym__rebuild_entry(rebuild, around, false);
            planned = around->is_replaced ? around : NULL;
        }
    }
    if (planned)
        touch(plan, planned);
    if (!error && change_removes_any(change))
        error = plan_removals(plan, rebuild, planned);
    if (!error && change->added && !plan->is_added_unseen && !rebuild->has_added)
        error = plan_own_entry(plan, change, (struct file_room){0});
    return error;
}

int jitsym__plan_make(struct plan *plan, const struct change *change, bool never_merges)
{
    struct rebuild rebuild = {.change = change};
    plan->sites_serial = jitsym__sites_serial();
    int error = plan_change(plan, &rebuild, never_merges);
    if (plan->added)
        plan->added->never_merges = never_merges;
    if (error || !vector_reserve(&jitsym__gdb.table, rebuild.entry_count + (plan->added != NULL))) {
        jitsym__plan_cancel(plan);
        return -ENOMEM;
    }
    return 0;
}

bool jitsym__plan_make_append(struct plan *plan, const struct change *change)
{
    struct entry *last = entry_table_at(jitsym__gdb.table.count - 1);
    if (!change->added || change_removes_any(change) || !last || last->never_merges ||
        last->file.end > change->added->start || last->file.live_count >= BLOCKS_IN_FILE ||
        jitsym__debugger_attached())
        return false;
    plan->addition.batch.naming = jitsym__debugger_naming();
    if (jitsym__debugger_growth_plan(&plan->addition, &last->file, change->added) != 0)
        return false;
    plan->grown = last;
    return true;
}

void jitsym__plan_append(struct plan *plan)
{
    jitsym__debugger_growth_apply(&plan->addition);
    jitsym__announce_edited(plan->grown);
    plan->grown = NULL;
}

static void reset(struct plan *plan)
{
    plan->touched = plan->grown = plan->rebuilt_with_added = plan->added = NULL;
    plan->is_added_unseen = false;
}

void jitsym__plan_cancel(struct plan *plan)
{
    for (struct entry *entry = plan->touched; entry; entry = entry->next_touched)
        jitsym__rebuild_cancel(entry);
    jitsym__debugger_growth_cancel(&plan->addition);
    jitsym__entry_free(plan->added);
    reset(plan);
}

static void plan_replacement(struct entry *entry)
{
    jitsym__announce_replaced(jitsym__entry_table_position(entry), 1, entry->successors);
}

static void insert(struct entry *entry)
{
    jitsym__announce_replaced(jitsym__entry_table_seek(entry->file.first_start), 0, entry);
}

void jitsym__plan_add_unseen(struct plan *plan)
{
    if (plan->grown) {
        jitsym__debugger_growth_apply(&plan->addition);
        jitsym__announce_edited(plan->grown);
    } else if (plan->rebuilt_with_added) {
        struct entry **link = &plan->touched;
        while (*link != plan->rebuilt_with_added)
            link = &(*link)->next_touched;
        *link = (*link)->next_touched;
        plan_replacement(plan->rebuilt_with_added);
    } else if (plan->is_added_unseen) {
        insert(plan->added);
    }
}

void jitsym__plan_remove(struct plan *plan, const struct change *change)
{
    for (struct entry *entry = plan->touched, *next; entry; entry = next) {
        next = entry->next_touched;
        if (entry->is_replaced)
            plan_replacement(entry);
        else
            jitsym__announce_blanked(entry, change);
    }
}

/* Merging frees entries, so these are found anew by their addresses. */
static void tidy_after_removal(const struct change *change)
{
    size_t first = jitsym__entry_table_seek(change->low);
    struct entry *entry;
    for (size_t position = first ? first - 1 : 0; (entry = entry_table_at(position)); position++) {
        bool is_last = entry->file.first_start >= change->high;
        jitsym__merge_if_thin(entry);
        if (is_last)
            break;
    }
}

void jitsym__plan_add_seen(struct plan *plan, const struct change *change)
{
    struct entry *added = plan->added;
    if (added && !plan->is_added_unseen)
        insert(added);
    if (change->added && plan->sites_serial != jitsym__sites_serial())
        jitsym__sites_report_added(change->added);
    reset(plan);

    if (added && jitsym__entry_status_holds_breakpoint(added))
        jitsym__merge_beside_breakpoint(jitsym__entry_table_position(added));
    else if (added && jitsym__debugger_attached())
        jitsym__merge_around(jitsym__entry_table_position(added));
    if (change_removes_any(change))
        tidy_after_removal(change);
}
