#include "gdb/rebuild.h"

#include "gdb/debugger.h"
#include "gdb/traps.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /*
     * A removal cuts an entry into pieces of this size, which bounds what later ones rebuild.
     * gdb slows down with each entry, so under it they are larger.
     */
    PIECE_ALONE = 64,
    PIECE_DEBUGGED = 256
};

struct survivors {
    const struct block **blocks;
    size_t count;
    size_t gap;                      /* the added block goes before this one; 0: outside */
    size_t pinned_first, pinned_end; /* from the first to the last block with a breakpoint */
};

static size_t piece_size(void)
{
    return jitsym__debugger_attached() ? PIECE_DEBUGGED : PIECE_ALONE;
}

void jitsym__drop_successors(struct entry *entry)
{
    while (entry->successors) {
        struct entry *successor = entry->successors;
        entry->successors = successor->sibling;
        jitsym__entry_free(successor);
    }
}

static void find_breakpoints(struct survivors *survivors)
{
    for (size_t i = 0; i < survivors->count; i++) {
        if (!jitsym__holds_breakpoint(survivors->blocks[i]))
            continue;
        if (!survivors->pinned_end)
            survivors->pinned_first = i;
        survivors->pinned_end = i + 1;
    }
}

static bool gap_is_pinned(const struct survivors *survivors)
{
    return survivors->pinned_first < survivors->gap && survivors->gap < survivors->pinned_end;
}

/*
 * A block that fills a hole joins a small entry. One at the growing edge of a thread's region cuts
 * the entry instead, or every block after it would rebuild that again.
 */
static bool should_absorb(const struct survivors *survivors, const struct change *change)
{
    bool near_below = blocks_are_near(survivors->blocks[survivors->gap - 1], change->added);
    bool near_above = blocks_are_near(change->added, survivors->blocks[survivors->gap]);
    return gap_is_pinned(survivors) || (survivors->count < piece_size() &&
                                        near_below == near_above && !change_removes_any(change));
}

static void absorb(struct survivors *survivors, const struct block *added)
{
    const struct block **slot = survivors->blocks + survivors->gap;
    memmove(slot + 1, slot, (survivors->count++ - survivors->gap) * sizeof(void *));
    *slot = added;
    if (survivors->pinned_end) {
        survivors->pinned_first += survivors->gap <= survivors->pinned_first;
        survivors->pinned_end += survivors->gap < survivors->pinned_end;
    }
    survivors->gap = 0;
}

/* The blocks with breakpoints get an entry of their own, which later changes leave alone. */
static size_t piece_end(const struct survivors *survivors, size_t first, size_t largest)
{
    if (survivors->pinned_end && first == survivors->pinned_first)
        return survivors->pinned_end;
    size_t end = survivors->count - first > largest ? first + largest : survivors->count;
    if (first < survivors->gap && survivors->gap < end)
        end = survivors->gap;
    if (first < survivors->pinned_first && survivors->pinned_first < end)
        end = survivors->pinned_first;
    return end;
}

static int make_successors(struct rebuild *rebuild, struct entry *entry,
                           const struct survivors *survivors, size_t largest)
{
    struct entry **link = &entry->successors;
    for (size_t first = 0, end; first < survivors->count; first = end) {
        end = piece_end(survivors, first, largest);
        *link = jitsym__entry_new((struct block_list){survivors->blocks + first, end - first});
        if (!*link) {
            jitsym__drop_successors(entry);
            return -ENOMEM;
        }
        (*link)->holds_breakpoints = survivors->pinned_end == end;
        link = &(*link)->sibling;
        rebuild->entry_count++;
    }
    return 0;
}

int jitsym__rebuild(struct rebuild *rebuild, struct entry *entry)
{
    const struct change *change = rebuild->change;
    struct survivors survivors = {0};
    for (size_t i = 0; i < entry->list.count; i++) {
        const struct block *block = entry->list.blocks[i];
        if (change_removes(change, block))
            continue;
        survivors.count++;
        survivors.gap += change->added && block->start < change->added->start;
    }
    if (survivors.gap == survivors.count)
        survivors.gap = 0;
    bool shrinks = survivors.count < entry->list.count;
    entry->doomed = shrinks || survivors.gap;
    if (!entry->doomed || !survivors.count)
        return 0;

    survivors.blocks = malloc((survivors.count + 1) * sizeof(void *));
    if (!survivors.blocks)
        return -ENOMEM;
    survivors.count = 0;
    for (size_t i = 0; i < entry->list.count; i++) {
        if (!change_removes(change, entry->list.blocks[i]))
            survivors.blocks[survivors.count++] = entry->list.blocks[i];
    }
    if (jitsym__may_hold_breakpoints(entry))
        find_breakpoints(&survivors);
    if (survivors.gap && should_absorb(&survivors, change)) {
        absorb(&survivors, change->added);
        rebuild->absorbed = true;
    }
    int error = make_successors(rebuild, entry, &survivors, shrinks ? piece_size() : SIZE_MAX);
    free(survivors.blocks);
    return error;
}
