#include "unwind/unwind_output.h"

#include "block/index.h"
#include "elf/cfi.h"
#include "unwind/region.h"

#include <errno.h>

struct unwind_output {
    struct output output;
    VECTOR(struct region) regions; /* in address order */
    struct layouts layouts;        /* open while there are any */
    layout_run_vector runs;        /* of the block that is being added */
    bool has_reported_full;
};

static int region_ends_after(const void *region, const void *address)
{
    return ((const struct region *)region)->range.end > *(const uint64_t *)address;
}

static size_t first_region_from(const struct unwind_output *self, uint64_t address)
{
    return vector_first_above(&self->regions, &address, region_ends_after);
}

struct range jitsym__unwind_output_find(const struct output *output, struct range range)
{
    const struct unwind_output *self = (const void *)output;
    size_t index = first_region_from(self, range.start);
    if (index < self->regions.count && self->regions.items[index].range.start < range.end)
        return self->regions.items[index].range;
    return (struct range){0};
}

static int list_layouts(struct unwind_output *self, const struct block *block)
{
    int error = jitsym__layouts_list(&self->layouts, block, &self->runs);
    if (self->layouts.is_full && !self->has_reported_full)
        jitsym__log(&self->output.settings->log, JITSYM_LOG_ERROR,
                    "unwinding stops at %s and at other blocks with new frames, while the live "
                    "ones are at the limit of %d distinct frame layouts",
                    block_name(block), MOST_LAYOUTS);
    self->has_reported_full |= self->layouts.is_full;
    return error;
}

/* Other regions may go on using the table of layouts. */
static void close_region(struct region *region, const struct index *blocks)
{
    struct index_cursor cursor = jitsym__index_seek(blocks, region->range.start);
    for (const struct block *block;
         (block = jitsym__index_next(blocks, &cursor)) && block->start < region->written.end;)
        jitsym__region_clear_block(region, block);
    jitsym__region_close(region);
}

static int set_live_blocks(struct unwind_output *self, struct region *region,
                           const struct index *blocks)
{
    struct index_cursor cursor = jitsym__index_seek(blocks, region->range.start);
    for (const struct block *block;
         (block = jitsym__index_next(blocks, &cursor)) && block->start < region->range.end;) {
        if (list_layouts(self, block) != 0)
            return -ENOMEM;
        jitsym__region_set_block(region, block, &self->runs, NULL);
    }
    return 0;
}

static void free_if_unused(struct unwind_output *self)
{
    if (self->regions.count)
        return;
    jitsym__layouts_close(&self->layouts);
    vector_free(&self->regions);
    vector_free(&self->runs);
}

static int fill_region(struct unwind_output *self, struct region *region, struct range range,
                       const struct index *blocks)
{
    const struct settings *settings = self->output.settings;
    const struct frame *frame =
        settings->flags & JITSYM_UNKNOWN_FRAME ? NULL : &settings->owner.frame;
    if (!vector_reserve(&self->regions, 1) ||
        (!self->layouts.table && jitsym__layouts_open(&self->layouts, frame) != 0) ||
        jitsym__region_open(region, range, &self->layouts) != 0)
        return -ENOMEM;
    return set_live_blocks(self, region, blocks);
}

int jitsym__unwind_output_add(struct output *output, struct range range,
                              const struct unwinders *unwinders, const struct index *blocks,
                              struct buffer *debug_frame)
{
    struct unwind_output *self = (void *)output;
    struct region region = {0};
    if (fill_region(self, &region, range, blocks) != 0) {
        close_region(&region, blocks);
        free_if_unused(self);
        return -ENOMEM;
    }
    struct buffer rules = {0};
    jitsym__rules_put(&rules, &region, &self->layouts, FOR_DEBUGGER);
    jitsym__cfi_put_lone_fde(debug_frame, range, &rules, false);
    buffer_free(&rules);

    region.unwinders = *unwinders;
    jitsym__unwinders_tell(&region.unwinders, region.table.eh_frame.data + region.table.fde,
                           range.end - 1);
    vector_splice(&self->regions, first_region_from(self, range.start), 0, &region, 1);
    return 0;
}

void jitsym__unwind_output_remove(struct output *output, struct range region,
                                  const struct index *blocks)
{
    struct unwind_output *self = (void *)output;
    size_t index = first_region_from(self, region.start);
    close_region(&self->regions.items[index], blocks);
    vector_remove(&self->regions, index);
    free_if_unused(self);
}

/* A new region has taken the live blocks by itself. */
static bool adds_block(const struct change *change)
{
    return change->added && !change->replay;
}

static int unwind_prepare(struct output *output, const struct change *change)
{
    return adds_block(change) ? list_layouts((void *)output, change->added) : 0;
}

static void clear_removed(struct region *region, const struct change *change)
{
    const struct range bytes =
        range_within((struct range){change->low, change->high}, region->written);
    if (bytes.start >= bytes.end)
        return;
    struct index_cursor cursor = jitsym__index_seek(change->index, bytes.start);
    for (const struct block *block;
         (block = jitsym__index_next(change->index, &cursor)) && block->start < bytes.end;) {
        if (change_removes(change, block))
            jitsym__region_clear_block(region, block);
    }
}

static int unwind_commit(struct output *output, const struct change *change)
{
    struct unwind_output *self = (void *)output;
    struct region *regions = self->regions.items;
    for (size_t i = first_region_from(self, change->low);
         i < self->regions.count && regions[i].range.start < change->high; i++)
        clear_removed(&regions[i], change);
    if (!adds_block(change))
        return 0;
    for (size_t i = first_region_from(self, change->added->start);
         i < self->regions.count && regions[i].range.start < block_end(change->added); i++)
        jitsym__region_set_block(&regions[i], change->added, &self->runs, change->bytes);
    return 0;
}

static void unwind_cancel_object(struct output *output, const struct object_change *change)
{
    struct unwind_output *self = (void *)output;
    FOR_EACH (function, &change->object->functions) {
        for (size_t i = first_region_from(self, (*function)->start);
             i < self->regions.count && self->regions.items[i].range.start < block_end(*function);
             i++)
            jitsym__region_clear_block(&self->regions.items[i], *function);
    }
}

/* This does all the work at once, since no unwinder meets code that has not run yet. */
static int unwind_prepare_object(struct output *output, const struct object_change *change)
{
    for (struct function_change each = {0}; next_function_change(change, &each);) {
        if (unwind_prepare(output, &each.change) != 0) {
            unwind_cancel_object(output, change);
            return -ENOMEM;
        }
        unwind_commit(output, &each.change);
    }
    return 0;
}

const struct output_type jitsym__unwind_output = {
    .bit = JITSYM_UNWIND,
    .name = "unwinding",
    .size = sizeof(struct unwind_output),
    .prepare = unwind_prepare,
    .commit = unwind_commit,
    .prepare_object = unwind_prepare_object,
    .cancel_object = unwind_cancel_object,
};
