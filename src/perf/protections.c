#include "perf/protections.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

int jitsym__protections_list(const struct cache *cache, protection_vector *ranges)
{
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    if (!maps)
        return -errno;
    uintptr_t low = (uintptr_t)cache->start;
    uintptr_t high = low + cache->size;
    struct protected_range range;
    char modes[5];
    while (fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &range.start, &range.end, modes) ==
           3) {
        range.start = range.start > low ? range.start : low;
        range.end = range.end < high ? range.end : high;
        range.prot = (modes[0] == 'r' ? PROT_READ : 0) | (modes[1] == 'w' ? PROT_WRITE : 0) |
                     (modes[2] == 'x' ? PROT_EXEC : 0);
        if (range.start < range.end)
            vector_push(ranges, range);
    }
    bool is_whole = feof(maps) && ranges->count;
    fclose(maps);
    if (ranges->failed)
        return -ENOMEM;
    return is_whole ? 0 : -EFAULT;
}
