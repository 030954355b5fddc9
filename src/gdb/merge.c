#include "gdb/merge.h"

#include "gdb/debugger.h"
#include "gdb/table.h"

enum {
    FULL_ENTRY = 4096,
    /* A debugger pays for each live entry, and we for each level of merging. */
    FAN_IN_DEBUGGED = 8,
    FAN_IN_ALONE = 64
};

struct run {
    size_t first, end, blocks;
};

/* With several threads, gdb loses hits or crashes if an entry with a breakpoint is replaced. */
static bool can_join(const struct entry *entry, size_t target, bool debugged)
{
    return entry->list.count < target && !entry->solitary &&
           !(debugged && jitsym__entry_holds_breakpoint(entry));
}

static void extend_down(struct run *run, size_t target, bool debugged)
{
    struct entry **entries = jitsym__table().entries;
    while (run->blocks < target && run->first &&
           can_join(entries[run->first - 1], target, debugged))
        run->blocks += entries[--run->first]->list.count;
}

static void extend_up(struct run *run, size_t target, bool debugged)
{
    struct entry_table table = jitsym__table();
    while (run->blocks < target && run->end < table.count &&
           can_join(table.entries[run->end], target, debugged))
        run->blocks += table.entries[run->end++]->list.count;
}

static bool merge(struct run run)
{
    struct entry **entries = jitsym__table().entries;
    const struct block *storage[2 * FAN_IN_ALONE];
    struct buffer blocks = BUFFER_IN(storage);
    for (size_t i = run.first; i < run.end; i++)
        put_bytes(&blocks, entries[i]->list.blocks, entries[i]->list.count * sizeof(void *));

    struct entry *merged = NULL;
    if (!blocks.failed)
        merged = jitsym__entry_new((struct block_list){(const void *)blocks.data, run.blocks});
    buffer_free(&blocks);
    if (merged)
        jitsym__table_replace(run.first, run.end - run.first, merged);
    return merged;
}

void jitsym__merge_below(size_t position)
{
    struct run run = {position, position, 0};
    extend_down(&run, FULL_ENTRY / FAN_IN_DEBUGGED, true);
    if (run.end - run.first > 1)
        merge(run);
}

/* What a neighbour knows of its side. One that has not counted asks for a count. */
static size_t small_run_beside(const struct entry *neighbour)
{
    if (!can_join(neighbour, FAN_IN_ALONE, false))
        return 0;
    return neighbour->small_run ? neighbour->small_run : FAN_IN_ALONE;
}

/* Spares most additions a walk over their neighbours. */
static size_t estimate_small_run(size_t position)
{
    struct entry_table table = jitsym__table();
    return table.entries[position]->list.count +
           (position ? small_run_beside(table.entries[position - 1]) : 0) +
           (position + 1 < table.count ? small_run_beside(table.entries[position + 1]) : 0);
}

void jitsym__merge_around(size_t position)
{
    struct entry *added = jitsym__table().entries[position];
    if (added->solitary)
        return;
    bool debugged = jitsym__debugger_attached();
    added->small_run = estimate_small_run(position);
    if (!debugged && added->small_run < FAN_IN_ALONE)
        return;

    /* Each merge lifts all its blocks past a target, so a block is rewritten once a level. */
    size_t fan_in = debugged ? FAN_IN_DEBUGGED : FAN_IN_ALONE;
    struct run run = {position, position + 1, added->list.count};
    for (size_t target = fan_in; target <= FULL_ENTRY; target *= fan_in) {
        if (run.blocks >= target)
            continue;
        extend_down(&run, target, debugged);
        extend_up(&run, target, debugged);
        if (target == fan_in)
            added->small_run = run.blocks;
        if (run.blocks < target || !merge(run))
            return;
        run.end = run.first + 1;
    }
}
