#include "guest/guest.h"

#include <stdlib.h>

struct guest *jitsym__guest_new(const char *path, uint64_t bias)
{
    size_t path_size = strlen(path) + 1;
    struct guest *guest = calloc(1, sizeof *guest + path_size);
    if (guest) {
        guest->path = memcpy(guest + 1, path, path_size);
        guest->bias = bias;
    }
    return guest;
}

void jitsym__guest_free(struct guest *guest)
{
    jitsym__symbols_free(&guest->symbols);
    if (guest->source)
        guest->source->free(guest->source);
    free(guest);
}

void jitsym__guests_add(struct guest_set *set, struct guest *guest)
{
    guest->older = set->newest;
    set->newest = guest;
}

struct guest *jitsym__guests_find(const struct guest_set *set, uint64_t pc)
{
    struct guest *guest = set->newest;
    while (guest && !guest_covers(guest, pc))
        guest = guest->older;
    return guest;
}

void jitsym__guests_free(struct guest_set *set)
{
    while (set->newest) {
        struct guest *guest = set->newest;
        set->newest = guest->older;
        jitsym__guest_free(guest);
    }
}
