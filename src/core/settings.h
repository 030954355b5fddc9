/* A context's options, copied and adjusted by the JITSYM variable. */
#ifndef JITSYM_CORE_SETTINGS_H
#define JITSYM_CORE_SETTINGS_H

#include "core/block.h"
#include "core/log.h"

enum {
    ALL_OUTPUTS = JITSYM_GDB | JITSYM_JITDUMP | JITSYM_PERFMAP | JITSYM_IMAGE | JITSYM_OBSERVER,
    ALL_OPTION_FLAGS = JITSYM_IGNORE_ENV | JITSYM_FORCE_CATALOG | JITSYM_NO_MERGE | JITSYM_LLDB |
                       JITSYM_MAPPED | JITSYM_NO_INHERIT
};

struct settings {
    uint32_t outputs, flags;
    uint64_t max_file_size; /* 0: none */
    char *dir;              /* absolute, since the emulator may change its directory */
    char *prefix, *sysroot; /* may be NULL */
    void (*resolve)(void *data, uint32_t space, uint64_t pc, struct jitsym_place *place);
    void *resolve_data;
    struct jitsym_observer observer; /* struct_size 0: none */
    struct logger log;
    struct block_owner owner;
};

/* The settings start all zero. Free them after a failure too. */
int jitsym__settings_read(struct settings *settings, const struct jitsym_options *given);
void jitsym__settings_free(struct settings *settings);

#endif
