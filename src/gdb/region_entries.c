#include "gdb/region_entries.h"

#include "gdb/breakpoints/helper.h"
#include "gdb/list/descriptor.h"
#include "gdb/symfile/bare_file.h"

#include <errno.h>

struct region_entry {
    struct region_entry *next;
    uint64_t start;
    struct buffer file;
    struct entry entry;
};

static void show_region(struct region_entry *region, bool shown)
{
    jitsym__helper_catch_up();
    if (shown) {
        jitsym__descriptor_acquire();
        jitsym__descriptor_insert(&region->entry);
        jitsym__descriptor_announce(&region->entry);
    } else {
        jitsym__descriptor_remove(&region->entry);
        jitsym__descriptor_retire(&region->entry);
        jitsym__descriptor_release();
    }
}

static void free_region_entry(struct region_entry *region)
{
    buffer_free(&region->file);
    free(region);
}

int jitsym__region_entries_add(struct region_entries *entries, struct range region,
                               struct buffer *debug_frame)
{
    struct region_entry *added = calloc(1, sizeof *added);
    if (!added) {
        buffer_free(debug_frame);
        return -ENOMEM;
    }
    if (jitsym__bare_file_write_function(&added->file, region, "generated_code", debug_frame) !=
        0) {
        free_region_entry(added);
        return -ENOMEM;
    }
    added->entry.link.symfile_addr = added->file.data;
    added->entry.link.symfile_size = added->file.size;
    added->start = region.start;
    added->next = entries->first;
    entries->first = added;
    if (entries->are_shown)
        show_region(added, true);
    return 0;
}

void jitsym__region_entries_remove(struct region_entries *entries, struct range region)
{
    struct region_entry **link = &entries->first;
    while (*link && (*link)->start != region.start)
        link = &(*link)->next;
    struct region_entry *removed = *link;
    if (!removed)
        return;
    *link = removed->next;
    if (entries->are_shown)
        show_region(removed, false);
    free_region_entry(removed);
}

void jitsym__region_entries_show(struct region_entries *entries, bool shown)
{
    for (struct region_entry *each = entries->first; each && shown != entries->are_shown;
         each = each->next)
        show_region(each, shown);
    entries->are_shown = shown;
}
