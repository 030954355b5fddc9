#include "guest/guest.h"

#include <stdlib.h>

struct guest *jitsym__guest_new(const struct jitsym_guest *request)
{
    const char *path = request->path ? request->path : "(without a path)";
    size_t path_size = strlen(path) + 1;
    struct guest *guest = calloc(1, sizeof *guest + path_size);
    if (guest) {
        guest->path = memcpy(guest + 1, path, path_size);
        guest->bias = request->bias;
        guest->space = request->space;
    }
    return guest;
}

void jitsym__guest_free(struct guest *guest)
{
    jitsym__symbols_free(&guest->symbols);
    buffer_free(&guest->code.items);
    if (guest->source)
        guest->source->free(guest->source);
    free(guest);
}

struct guest *jitsym__guests_find(const struct guest_set *set, uint32_t space, uint64_t pc)
{
    for (struct guest *guest = set->newest; guest; guest = guest->older) {
        if ((guest->space == space || guest->space == JITSYM_ALL_SPACES) &&
            jitsym__ranges_find(&guest->code, pc - guest->bias))
            return guest;
    }
    return NULL;
}

void jitsym__guests_free(struct guest_set *set)
{
    while (set->newest) {
        struct guest *guest = set->newest;
        set->newest = guest->older;
        jitsym__guest_free(guest);
    }
}
