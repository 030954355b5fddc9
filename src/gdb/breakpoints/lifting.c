#include "gdb/breakpoints/lifting.h"

#include "gdb/breakpoints/trap_scan.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/object_ring.h"
#include "gdb/list/state.h"

#include <errno.h>
#include <sys/mman.h>

/* The block's unit, and those that touch it: one's end could not be told from the next one's start.
 */
static struct range range_to_move(const struct debugger_file *file, const struct block *block)
{
    struct growing_unit *const *units = file->units.items;
    size_t first = jitsym__debugger_file_seek(file, block->start).unit;
    size_t last = first;
    while (first && units[first - 1]->range.end == units[first]->range.start)
        first--;
    while (last + 1 < file->units.count && units[last]->range.end == units[last + 1]->range.start)
        last++;
    return (struct range){units[first]->range.start, units[last]->range.end};
}

/* Our files have each address as a whole word, and nothing else in them looks like one. */
static void move_addresses(unsigned char *file, size_t size, struct range range, uintptr_t shift)
{
    for (size_t at = 0; at + sizeof(uintptr_t) <= size; at++) {
        uintptr_t word;
        memcpy(&word, file + at, sizeof word);
        if (word < range.start || word > range.end)
            continue;
        word += shift;
        memcpy(file + at, &word, sizeof word);
        at += sizeof word - 1;
    }
}

int jitsym__lifting_begin(struct lifting *lifting, struct entry *entry, const struct block *block)
{
    const struct growing_elf *elf = &entry->file.elf;
    const struct range range = range_to_move(&entry->file, block);
    size_t code_size = align_up(range.end - range.start + 1, sizeof(uint64_t));
    unsigned char *memory = mmap(NULL, code_size + elf->size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return -ENOMEM;
    *lifting = (struct lifting){entry, block, memory, code_size + elf->size,
                                memory + (block->start - range.start)};
    unsigned char *copy = memcpy(memory + code_size, elf->bytes, elf->size);
    move_addresses(copy, elf->size, range, (uintptr_t)memory - range.start);

    jitsym__gdb.moved.link =
        (struct jit_code_entry){.symfile_addr = copy, .symfile_size = elf->size};
    /* Another entry of the ring may be the one that shows this block. */
    if (is_in_ring_with_others(entry))
        jitsym__object_ring_dissolve(entry);
    jitsym__descriptor_retire(entry);
    jitsym__descriptor_announce(&jitsym__gdb.moved);
    return 0;
}

bool jitsym__lifting_has_breakpoint(const struct lifting *lifting, uint32_t offset)
{
    return jitsym__host_trap_size(lifting->moved_block + offset, lifting->block->size - offset);
}

void jitsym__lifting_end(struct lifting *lifting, bool hides_block)
{
    if (hides_block)
        jitsym__entry_hide_block(lifting->entry, lifting->block);
    jitsym__descriptor_retire(&jitsym__gdb.moved);
    lifting->entry->state = ENTRY_HELD;
    /* Nothing can be hidden in a JIT's own object. */
    if (hides_block && lifting->entry->next_in_ring)
        jitsym__object_ring_dissolve(lifting->entry);
    else
        jitsym__descriptor_announce(lifting->entry);
    munmap(lifting->memory, lifting->size);
}
