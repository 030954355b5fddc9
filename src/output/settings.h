/*
 * A context's options, as the JITSYM variable has adjusted them. Of these, only the machine changes
 * after the context is opened.
 */
#ifndef JITSYM_OUTPUT_SETTINGS_H
#define JITSYM_OUTPUT_SETTINGS_H

#include "block/block.h"
#include "block/sources.h"
#include "guest/guest_options.h"
#include "output/cache.h"

/* The library's copy of a `struct jitsym_machine`, which is mostly for debuggers to read. */
struct guest_machine {
    uint16_t *numbers; /* one for each of the owner's registers; NULL: none were given */
    uintptr_t memory;
    uint32_t flags;
    struct jitsym_register pc; /* size 0: none */
    bool is_declared;
    uint8_t elf_data; /* the byte order; the guest set has the rest of the architecture */
    size_t memory_size;
    const void *leave;
    void *(*translate)(void *cpu, uint64_t page);
    void (*interrupt)(void *cpu);
    const struct guest_set *guests;
};

struct users_file {
    char *path; /* absolute */
    uint64_t bias;
};

struct settings {
    uint32_t outputs, flags;
    bool has_frame;                  /* the options gave a default frame, which is in `owner` */
    uint64_t max_file_size;          /* 0: none */
    char *dir;                       /* absolute, since the emulator may change its directory */
    struct jitsym_observer observer; /* struct_size 0: none */
    struct logger log;
    struct block_owner owner;
    struct guest_options guest;
    VECTOR(struct users_file) users_files; /* from the JITSYM variable */
    struct guest_machine machine;
    /* The context's own, which change under LOCK_OUTPUTS. */
    struct sources *sources;
    struct cache *const *caches;
};

/* The settings that contain this owner, which must be a context's. */
static inline const struct settings *settings_of(const struct block_owner *owner)
{
    return (const void *)((const char *)owner - offsetof(struct settings, owner));
}

#endif
