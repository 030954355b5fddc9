/* The programs that an emulator runs. */
#ifndef JITSYM_GUEST_GUEST_H
#define JITSYM_GUEST_GUEST_H

#include "core/ranges.h"
#include "core/settings.h"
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
    uint32_t space;
    bool is_list;       /* of symbols, which hides older guests but replaces none */
    struct ranges code; /* at link time */
    struct symbols symbols;
    struct guest_source *source;
    bool in_catalog;
};

struct guest_set {
    struct guest *newest;
};

/* NULL without memory. */
struct guest *jitsym__guest_new(const struct jitsym_guest *request);
void jitsym__guest_free(struct guest *guest);

/* Each fills a new guest. Only -ENOMEM is not logged. */
int jitsym__read_elf_guest(struct guest *guest, const struct jitsym_guest *request,
                           const struct settings *settings);
int jitsym__read_text_guest(struct guest *guest, const struct jitsym_guest *request,
                            const struct logger *log);
int jitsym__read_listed_guest(struct guest *guest, const struct jitsym_symbol *symbols,
                              size_t count);

/* The newest guest that has the PC. */
struct guest *jitsym__guests_find(const struct guest_set *set, uint32_t space, uint64_t pc);
void jitsym__guests_free(struct guest_set *set);

#endif
