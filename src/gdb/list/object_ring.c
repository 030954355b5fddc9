#include "gdb/list/object_ring.h"

#include "gdb/list/descriptor.h"

void jitsym__object_ring_make(struct entry *chain, const struct object *object)
{
    const struct jit_code_entry file = {.symfile_addr = object->file,
                                        .symfile_size = object->file_size};
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        entry->link = entry == chain ? file : jitsym__descriptor_empty_file();
        entry->next_in_ring = entry->sibling ? entry->sibling : chain;
        entry->never_merges = true;
    }
}

void jitsym__object_ring_dissolve(struct entry *entry)
{
    if (!entry->next_in_ring)
        return;
    /* All go first: gdb can crash while two entries describe one block. */
    struct entry *each = entry;
    do {
        jitsym__descriptor_retire(each);
        each->state = ENTRY_HELD;
        each->link.symfile_addr = each->file.elf.bytes;
        each->link.symfile_size = each->file.elf.size;
    } while ((each = each->next_in_ring) != entry);

    for (struct entry *next; (next = each->next_in_ring); each = next) {
        each->next_in_ring = NULL;
        each->never_merges = false;
        if (!each->is_replaced)
            jitsym__descriptor_announce(each);
    }
}
