/* The programs that an emulator runs. */
#ifndef JITSYM_GUEST_GUEST_H
#define JITSYM_GUEST_GUEST_H

#include "core/log.h"
#include "guest/symbols.h"
#include "guest/unit.h"

/* What a guest's symbols point into, and where its lines come from. */
struct guest_source {
    /* Decodes a unit on first use; *out is NULL where none covers the address. Thread-safe. */
    int (*find_unit)(struct guest_source *source, uint64_t address, const struct logger *log,
                     const struct unit **out);
    void (*free)(struct guest_source *source);
};

struct guest {
    struct guest *older;
    char *path;
    uint64_t bias;
    uint64_t low, high; /* its code, at link time */
    struct symbols symbols;
    struct guest_source *source;
    bool in_catalog;
};

struct guest_set {
    struct guest *newest;
};

/* NULL without memory. */
struct guest *jitsym__guest_new(const char *path, uint64_t bias);
void jitsym__guest_free(struct guest *guest);

/* Logs why it fails. */
int jitsym__guest_from_elf(const char *path, uint64_t bias, const struct logger *log,
                           struct guest **out);

static inline bool guest_covers(const struct guest *guest, uint64_t pc)
{
    return pc - guest->bias - guest->low < guest->high - guest->low;
}

/* The set takes the guest, which hides older ones at its addresses. */
void jitsym__guests_add(struct guest_set *set, struct guest *guest);
struct guest *jitsym__guests_find(const struct guest_set *set, uint64_t pc);
void jitsym__guests_free(struct guest_set *set);

#endif
