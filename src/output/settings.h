/* A context's options, as the JITSYM variable has adjusted them. They never change. */
#ifndef JITSYM_OUTPUT_SETTINGS_H
#define JITSYM_OUTPUT_SETTINGS_H

#include "block/block.h"
#include "guest/options.h"

struct settings {
    uint32_t outputs, flags;
    uint64_t max_file_size;          /* 0: none */
    char *dir;                       /* absolute, since the emulator may change its directory */
    struct jitsym_observer observer; /* struct_size 0: none */
    struct logger log;
    struct block_owner owner;
    struct guest_options guest;
};

#endif
