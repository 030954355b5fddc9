#include "unwind/region.h"

#include "block/machine_code.h"
#include "elf/cfi.h"
#include "util/host_memory.h"

#include <errno.h>
#include <sys/mman.h>

/* The last slot is for a return address at the region's very end. */
static size_t size_of_slots(struct range range)
{
    return (SPARE_SLOTS + (range.end - range.start) + 1) * sizeof(uint16_t);
}

static bool make_table(const struct region *region, struct region_table *table,
                       enum rule_reader reader)
{
    struct buffer rules = {0};
    jitsym__rules_put(&rules, region, region->layouts, reader);
    table->fde = jitsym__cfi_put_lone_fde(&table->eh_frame, region->range, &rules, true);
    buffer_free(&rules);
    if (!table->eh_frame.failed)
        jitsym__cfi_put_lone_search_table(&table->eh_frame_hdr, &table->eh_frame, table->fde,
                                          region->range.start);
    return !table->eh_frame.failed && !table->eh_frame_hdr.failed;
}

static void free_table(struct region_table *table)
{
    buffer_free(&table->eh_frame);
    buffer_free(&table->eh_frame_hdr);
}

int jitsym__region_open(struct region *region, struct range range, struct layouts *layouts)
{
    void *slots = mmap(NULL, size_of_slots(range), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *region = (struct region){range, layouts, slots == MAP_FAILED ? NULL : slots,
                              .written = {range.end, range.start}};
    if (!region->slots || !make_table(region, &region->table, FOR_UNWINDER) ||
        (!layouts->host->pushed_by_call &&
         !make_table(region, &region->interrupted_table, FOR_INTERRUPTED_FRAME)))
        return -ENOMEM;
    region->published = jitsym__objects_publish(
        range, (struct unwind_tables){region->table.eh_frame_hdr.data,
                                      region->interrupted_table.eh_frame_hdr.data});
    return region->published ? 0 : -ENOMEM;
}

void jitsym__region_close(struct region *region)
{
    jitsym__objects_withdraw(region->published);
    if (region->unwinders.count)
        jitsym__unwinders_retract(&region->unwinders,
                                  region->table.eh_frame.data + region->table.fde);
    if (region->slots)
        munmap(region->slots, size_of_slots(region->range));
    free_table(&region->table);
    free_table(&region->interrupted_table);
}

/* Most caches fill upwards, and pages cost half as much when they are taken together. */
static void back_slots_ahead(struct region *region, size_t used_size)
{
    const size_t batch = 64 << 10;
    size_t start = used_size / batch * batch;
    if (start >= region->backed_size && start && start + batch <= size_of_slots(region->range)) {
        jitsym__host_memory_populate((char *)region->slots + start, batch);
        region->backed_size = start + batch;
    }
}

/* Slots that were never set are left alone, so that the context's frame takes no memory. */
static void fill_slots(struct region *region, struct range bytes, uint16_t value)
{
    bytes = range_within(bytes, value ? region->range : region->written);
    if (bytes.start >= bytes.end)
        return;
    uint16_t *slots = region->slots + SPARE_SLOTS + (bytes.start - region->range.start);
    back_slots_ahead(region, (bytes.end - region->range.start) * sizeof *slots);
    const uint16_t eight[] = {value, value, value, value, value, value, value, value};
    size_t count = bytes.end - bytes.start;
    for (; count >= COUNT_OF(eight); count -= COUNT_OF(eight))
        memcpy(slots + count - COUNT_OF(eight), eight, sizeof eight);
    while (count)
        slots[--count] = value;
    if (bytes.start < region->written.start)
        region->written.start = bytes.start;
    if (bytes.end > region->written.end)
        region->written.end = bytes.end;
}

static bool is_partly_inside(const struct region *region, struct range bytes)
{
    return bytes.start < region->range.end && region->range.start < bytes.end;
}

void jitsym__region_set_block(struct region *region, const struct block *block,
                              const layout_run_vector *runs, const unsigned char *code)
{
    const struct host *host = jitsym__host();
    FOR_EACH (run, runs) {
        uint32_t end = run == &vector_last(runs) ? block->size : run[1].offset;
        const struct range bytes = {block->start + run->offset, block->start + end};
        if (run->layout != CONTEXT_LAYOUT && is_partly_inside(region, bytes)) {
            layouts_use(region->layouts, run->layout);
            fill_slots(region, bytes, run->layout);
        }
        if (!code || jitsym__machine_code_may_end_in_call(host, code, end))
            fill_slots(region, (struct range){bytes.end - 1, bytes.end},
                       run->layout | SLOT_ENDS_CALL);
    }
}

static void release_run(struct region *region, struct range bytes)
{
    bytes = range_within(bytes, region->written);
    if (bytes.start < bytes.end)
        jitsym__layouts_release(region->layouts,
                                region->slots[SPARE_SLOTS + (bytes.start - region->range.start)] &
                                    ~SLOT_ENDS_CALL);
}

void jitsym__region_clear_block(struct region *region, const struct block *block)
{
    /* Each step with a new offset began a run. */
    const struct frame frame = block_frame(block);
    uint64_t start = block->start;
    for (size_t i = 0; i < frame.count && frame.steps[i].host_offset < block->size; i++) {
        uint64_t end = block->start + frame.steps[i].host_offset;
        release_run(region, (struct range){start, end});
        start = end;
    }
    release_run(region, (struct range){start, block_end(block)});
    fill_slots(region, (struct range){block->start, block_end(block)}, CONTEXT_LAYOUT);
}
