#include "tool/runtime/stale_code.h"

#include "tool/common/tool.h"
#include "tool/process/process.h"
#include "tool/runtime/runtime_file.h"

enum {
    LARGEST_READ = 256 << 10, /* unless one piece is larger; so much stays in the cache */
    /* A patch changes an address or a jump, or a few of them. */
    PATCH_SIZE = 8,
    STRIDE = 32,
    MOST_PATCHED_IN_STRIDE = 24
};

static bool differs_beyond_patching(const unsigned char *dumped, const unsigned char *present,
                                    size_t size)
{
    if (memcmp(dumped, present, size) == 0)
        return false;
    size_t total = 0;
    for (size_t start = 0; start < size; start += STRIDE) {
        size_t count = 0;
        for (size_t i = start; i < size && i < start + STRIDE; i++)
            count += dumped[i] != present[i];
        if (count > MOST_PATCHED_IN_STRIDE)
            return true;
        total += count;
    }
    return total > size - size / 4 || (total > PATCH_SIZE && total > size / 4);
}

/* How many of the pieces one read can serve. It spans no whole page that may be unmapped. */
static size_t run_length(struct piece *const *pieces, size_t count)
{
    size_t length = 1;
    while (length < count && pieces[length]->file->is_dump &&
           pieces[length]->range.start - pieces[length - 1]->range.end < HOST_PAGE &&
           pieces[length]->range.end - pieces[0]->range.start <= LARGEST_READ)
        length++;
    return length;
}

static bool check_run(struct piece *const *pieces, size_t count, memory_reader *read_memory)
{
    static struct buffer memory;
    uint64_t start = pieces[0]->range.start;
    size_t size = pieces[count - 1]->range.end - start;
    unsigned char *bytes = buffer_room(&memory, size);
    require_memory(bytes);
    if (!read_memory(start, bytes, size))
        return false;
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        struct piece *piece = pieces[i];
        const struct range range = piece->range;
        const unsigned char *dumped =
            piece->file->bytes + piece->place.code + (range.start - piece->entry.start);
        bool is_stale =
            differs_beyond_patching(dumped, bytes + (range.start - start), range.end - range.start);
        has_changed |= is_stale != piece->is_stale;
        piece->is_stale = is_stale;
    }
    return has_changed;
}

bool stale_code_find(const piece_vector *pieces, memory_reader *read_memory)
{
    bool has_changed = false;
    for (size_t first = 0, length; first < pieces->count; first += length) {
        length = 1;
        if (!pieces->items[first]->file->is_dump)
            continue;
        length = run_length(pieces->items + first, pieces->count - first);
        has_changed |= check_run(pieces->items + first, length, read_memory);
    }
    return has_changed;
}
