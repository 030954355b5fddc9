#include "guest/formats/text/overlay_check.h"

#include <errno.h>

void jitsym__overlay_check_note(struct overlay_parts *parts, uint64_t owner, uint64_t address,
                                uint64_t size)
{
    vector_push(parts, (struct overlay_part){owner, {address, address + (size ? size : 1)}});
}

static int compare_owners(const void *left, const void *right)
{
    const struct overlay_part *a = left;
    const struct overlay_part *b = right;
    int order = compare_u64(a->owner, b->owner);
    return order ? order : compare_u64(a->range.start, b->range.start);
}

static int compare_part_starts(const void *left, const void *right)
{
    return compare_u64(((const struct overlay_part *)left)->range.start,
                       ((const struct overlay_part *)right)->range.start);
}

/* Leaves one part for each owner, from its first address to its last. */
static void join_parts_of_each_owner(struct overlay_parts *parts)
{
    vector_sort(parts, compare_owners);
    size_t kept = 0;
    FOR_EACH (part, parts) {
        if (!kept || parts->items[kept - 1].owner != part->owner)
            parts->items[kept++] = *part;
        else if (parts->items[kept - 1].range.end < part->range.end)
            parts->items[kept - 1].range.end = part->range.end;
    }
    parts->count = kept;
}

static bool owners_overlap(struct overlay_parts *parts)
{
    join_parts_of_each_owner(parts);
    vector_sort(parts, compare_part_starts);
    for (size_t i = 1; i < parts->count; i++) {
        if (parts->items[i].range.start < parts->items[i - 1].range.end)
            return true;
    }
    return false;
}

int jitsym__overlay_check_finish(struct overlay_parts *parts, struct text_file *file, int error)
{
    if (!error && parts->failed)
        error = -ENOMEM;
    if (!error && !file->has_overlays && owners_overlap(parts)) {
        file->has_overlays = true;
        jitsym__log(
            file->log, JITSYM_LOG_WARNING,
            "%s has overlays, and names in them may be those of another one at that address",
            file->module->path);
    }
    vector_free(parts);
    return error;
}
