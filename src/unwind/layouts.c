#include "unwind/layouts.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    /* Up to so many, unused layouts are kept, since the blocks after a flush will need them again.
     */
    FEW_LAYOUTS = 1024
};

static struct layout just_called(const struct host *host)
{
    return (struct layout){.cfa_offset = host->pushed_by_call,
                           .cfa_register = host->stack_register,
                           .return_mask = host_address_mask(),
                           .return_place = host->pushed_by_call ? 1 - host->pushed_by_call : 0};
}

/* -1 for a register that calls do not preserve. */
static ptrdiff_t index_among_kept(const struct host *host, uintptr_t reg)
{
    for (size_t i = 0; host->kept[i]; i++) {
        if (host->kept[i] == reg)
            return (ptrdiff_t)i;
    }
    return -1;
}

static void take_step(const struct host *host, struct layout *layout,
                      const struct jitsym_frame_step *step)
{
    uintptr_t place = step->rule == JITSYM_FRAME_SAVED ? (uintptr_t)step->offset + 1 : 0;
    ptrdiff_t kept = index_among_kept(host, step->reg);
    if (step->rule == JITSYM_FRAME_CFA || step->rule == JITSYM_FRAME_STORED_BASE) {
        bool is_stored = step->rule == JITSYM_FRAME_STORED_BASE;
        layout->cfa_register = step->reg;
        layout->cfa_offset = is_stored ? layout->cfa_offset : (uintptr_t)step->offset;
        layout->base_place = is_stored ? (uintptr_t)step->offset + 1 : 0;
        /* An unwinder knows no other register's value in a caller, and crashes if it is asked. */
        bool is_known =
            step->reg == host->stack_register || (kept >= 0 && kept < host->kept_address_count);
        layout->return_mask = is_known ? host_address_mask() : 0;
    } else if (step->reg == host->return_column) {
        layout->return_place = place ? place : just_called(host).return_place;
    } else if (kept >= 0) {
        layout->kept_places[kept] = place;
    }
}

/* A layout that shares its hash with another may merely get a second number. */
static uint64_t hash_of_layout(const struct layouts *layouts, const struct layout *layout)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < layouts->used_size; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, (const char *)layout + at, sizeof word);
        hash = ((hash << 23 | hash >> 41) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return hash;
}

void jitsym__layouts_release(struct layouts *layouts, size_t number)
{
    struct layout_use *use = &layouts->uses.items[number];
    if (number <= UNKNOWN_LAYOUT || --use->count || use->is_spare)
        return;
    *use = (struct layout_use){.is_spare = true, .next_spare = layouts->first_spare};
    layouts->first_spare = number;
}

/* The number that the next new layout is to get; MOST_LAYOUTS if there is none. */
static size_t free_number(struct layouts *layouts)
{
    struct layout_use *uses = layouts->uses.items;
    while (layouts->first_spare && uses[layouts->first_spare].count) {
        uses[layouts->first_spare].is_spare = false;
        layouts->first_spare = uses[layouts->first_spare].next_spare;
    }
    return layouts->first_spare && layouts->uses.count >= FEW_LAYOUTS ? layouts->first_spare
                                                                      : layouts->uses.count;
}

/* Returns -ENOMEM, or its number, which may well be the guess. */
static int number_of_layout(struct layouts *layouts, const struct layout *layout, size_t guess)
{
    if (!layout->return_mask)
        return UNKNOWN_LAYOUT;
    if (memcmp(&layouts->table[guess], layout, layouts->used_size) == 0)
        return (int)guess;
    uint64_t key = hash_of_layout(layouts, layout);
    uint64_t found = jitsym__map_get(&layouts->numbers, key);
    if (found && memcmp(&layouts->table[found - 1], layout, layouts->used_size) == 0)
        return (int)found - 1;

    size_t number = free_number(layouts);
    layouts->is_full = number == MOST_LAYOUTS;
    if (layouts->is_full)
        return UNKNOWN_LAYOUT;
    bool is_new = number == layouts->uses.count;
    uint64_t old_key = hash_of_layout(layouts, &layouts->table[number]);
    if (!is_new && jitsym__map_get(&layouts->numbers, old_key) == number + 1)
        jitsym__map_remove(&layouts->numbers, old_key);
    if (!vector_reserve(&layouts->uses, 1) || !jitsym__map_set(&layouts->numbers, key, number + 1))
        return -ENOMEM;
    if (is_new)
        vector_push(&layouts->uses, (struct layout_use){0});
    layouts->table[number] = *layout;
    return (int)number;
}

int jitsym__layouts_open(struct layouts *layouts, const struct frame *context_frame)
{
    const struct host *host = jitsym__host();
    struct layout *table = mmap(NULL, MOST_LAYOUTS * sizeof *table, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED)
        return -ENOMEM;
    size_t kept_count = strlen((const char *)host->kept);
    *layouts = (struct layouts){host, table,
                                .used_size = offsetof(struct layout, kept_places) +
                                             kept_count * sizeof(uintptr_t)};
    struct layout usual = table[UNKNOWN_LAYOUT] = just_called(host);
    table[UNKNOWN_LAYOUT].return_mask = 0;
    for (size_t i = 0;
         context_frame && i < context_frame->count && !context_frame->steps[i].host_offset; i++)
        take_step(host, &usual, &context_frame->steps[i]);
    table[CONTEXT_LAYOUT] = context_frame && usual.return_mask ? usual : table[UNKNOWN_LAYOUT];
    const struct layout_use unused[UNKNOWN_LAYOUT + 1] = {0};
    if (vector_splice(&layouts->uses, 0, 0, unused, COUNT_OF(unused)) &&
        jitsym__map_set(&layouts->numbers, hash_of_layout(layouts, table), CONTEXT_LAYOUT + 1))
        return 0;
    jitsym__layouts_close(layouts);
    return -ENOMEM;
}

void jitsym__layouts_close(struct layouts *layouts)
{
    if (layouts->table)
        munmap(layouts->table, MOST_LAYOUTS * sizeof *layouts->table);
    vector_free(&layouts->uses);
    jitsym__map_free(&layouts->numbers);
    *layouts = (struct layouts){0};
}

int jitsym__layouts_list(struct layouts *layouts, const struct block *block,
                         layout_run_vector *runs)
{
    const struct frame frame = block_frame(block);
    size_t old_count = runs->count; /* the last block's prologue is likely to be this one's too */
    FOR_EACH (run, runs)
        jitsym__layouts_release(layouts, run->layout);
    runs->count = runs->failed = 0;
    if (runs->capacity <= frame.count)
        old_count = 0;
    if (!vector_reserve(runs, frame.count + 1))
        return -ENOMEM;
    bool is_constant = !frame.count || !frame.steps[frame.count - 1].host_offset;
    if (block->flags & BLOCK_UNKNOWN_FRAME || (!(block->flags & BLOCK_OWN_FRAME) && is_constant)) {
        vector_push(runs,
                    (struct layout_run){0, block->flags & BLOCK_UNKNOWN_FRAME ? UNKNOWN_LAYOUT
                                                                              : CONTEXT_LAYOUT});
        return 0;
    }
    struct layout layout = just_called(layouts->host);
    size_t next = 0;
    for (uint32_t offset = 0; offset < block->size;) {
        while (next < frame.count && frame.steps[next].host_offset == offset)
            take_step(layouts->host, &layout, &frame.steps[next++]);
        size_t guess = runs->count < old_count ? runs->items[runs->count].layout : CONTEXT_LAYOUT;
        int number = number_of_layout(layouts, &layout, guess);
        if (number < 0)
            return number;
        layouts_use(layouts, number);
        vector_push(runs, (struct layout_run){offset, number});
        offset = next < frame.count ? frame.steps[next].host_offset : block->size;
    }
    return 0;
}
