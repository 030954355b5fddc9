/* What reading guests and naming their code take from a context. */
#ifndef JITSYM_GUEST_OPTIONS_H
#define JITSYM_GUEST_OPTIONS_H

#include "util/log.h"

struct guest_options {
    char *prefix, *sysroot; /* may be NULL */
    void (*resolve)(void *data, uint32_t space, uint64_t pc, struct jitsym_place *place);
    void *resolve_data;
    const struct logger *log;
};

#endif
