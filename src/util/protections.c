#include "util/protections.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

int jitsym__protections_list(struct range bounds, protection_vector *ranges)
{
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    if (!maps)
        return -errno;
    struct protected_range range;
    char modes[5];
    while (fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &range.start, &range.end, modes) ==
           3) {
        range.start = range.start > bounds.start ? range.start : bounds.start;
        range.end = range.end < bounds.end ? range.end : bounds.end;
        range.prot = (modes[0] == 'r' ? PROT_READ : 0) | (modes[1] == 'w' ? PROT_WRITE : 0) |
                     (modes[2] == 'x' ? PROT_EXEC : 0);
        range.is_shared = modes[3] == 's';
        if (range.start < range.end)
            vector_push(ranges, range);
    }
    bool is_whole = feof(maps) && ranges->count;
    fclose(maps);
    if (ranges->failed)
        return -ENOMEM;
    return is_whole ? 0 : -EFAULT;
}
