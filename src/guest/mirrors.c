#include "guest/mirrors.h"

#include "jitsym.h"
#include "util/bounds.h"

#include <errno.h>

static int by_space_and_start(const void *left, const void *right)
{
    const struct mirror *a = left;
    const struct mirror *b = right;
    int order = compare_u64(a->space, b->space);
    return order ? order : compare_u64(a->start, b->start);
}

static const struct mirror *mirror_at(const struct mirrors *mirrors, uint64_t space,
                                      uint64_t address)
{
    const struct mirror key = {.space = space, .start = address};
    const struct mirror *found = vector_last_not_above(mirrors, &key, by_space_and_start);
    return found && found->space == space && address <= found->last ? found : NULL;
}

static bool follow_mirror(const struct mirrors *mirrors, uint32_t space, uint64_t address,
                          uint64_t *original)
{
    const struct mirror *found = mirror_at(mirrors, space, address);
    found = found ? found : mirror_at(mirrors, JITSYM_ALL_SPACES, address);
    if (found)
        *original = found->original + (address - found->start);
    return found;
}

static bool follow_either_form(const struct mirrors *mirrors, uint32_t space, uint64_t *address)
{
    uint64_t twin = mirrors->is_64_bit ? *address : twin_of(*address);
    return follow_mirror(mirrors, space, *address, address) ||
           (twin != *address && follow_mirror(mirrors, space, twin, address));
}

uint64_t jitsym__mirrors_original(const struct mirrors *mirrors, uint32_t space, uint64_t address)
{
    for (int i = 0; i < LONGEST_MIRROR_CHAIN && follow_either_form(mirrors, space, &address);)
        i++;
    return address;
}

bool jitsym__mirrors_show(const struct mirrors *mirrors, const struct mirror *mirror,
                          uint32_t space, uint64_t original, uint64_t *address)
{
    if (mirror->space != space && mirror->space != JITSYM_ALL_SPACES)
        return false;
    uint64_t key = mirrors_key(mirrors, space, original);
    uint64_t offset = key - mirrors_key(mirrors, space, mirror->original);
    *address = mirror->start + offset;
    return offset <= mirror->last - mirror->start && mirrors_key(mirrors, space, *address) == key;
}

static bool leads_into(const struct mirrors *mirrors, const struct mirror *added, uint64_t address)
{
    for (int i = 0; address < added->start || address > added->last; i++) {
        if (i == LONGEST_MIRROR_CHAIN || !follow_either_form(mirrors, added->space, &address))
            return false;
    }
    return true;
}

int jitsym__mirrors_add(struct mirrors *mirrors, struct mirror added)
{
    bool only_removes = added.original == added.start;
    if (!only_removes && (leads_into(mirrors, &added, added.original) ||
                          leads_into(mirrors, &added, added.original + (added.last - added.start))))
        return -ELOOP;

    const struct mirror *before = mirror_at(mirrors, added.space, added.start);
    const struct mirror *after = mirror_at(mirrors, added.space, added.last);
    struct mirror parts[3];
    size_t count = 0;
    if (before && before->start < added.start)
        parts[count++] =
            (struct mirror){added.space, before->start, added.start - 1, before->original};
    if (!only_removes)
        parts[count++] = added;
    if (after && after->last > added.last)
        parts[count++] = (struct mirror){added.space, added.last + 1, after->last,
                                         after->original + (added.last + 1 - after->start)};

    const struct mirror top = {.space = added.space, .start = added.last};
    size_t first = vector_first_above(mirrors, &added, by_space_and_start) - (before != NULL);
    size_t removed = vector_first_above(mirrors, &top, by_space_and_start) - first;
    if (mirrors->count - removed + count > LIMIT_MIRRORS)
        return -E2BIG;
    return vector_splice(mirrors, first, removed, parts, count) ? 0 : -ENOMEM;
}
