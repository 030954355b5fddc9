/* What reading guests and naming their code take from a context. */
#ifndef JITSYM_GUEST_GUEST_OPTIONS_H
#define JITSYM_GUEST_GUEST_OPTIONS_H

#include "util/log.h"

struct listing;

struct guest_options {
    char *prefix, *sysroot; /* may be NULL */
    void (*resolve)(void *data, uint32_t space, uint64_t pc, struct jitsym_place *place);
    void *resolve_data;
    bool shows_listing; /* in place of the guests' own lines and inlined calls */
    struct listing *listing;
    void (*disassemble)(void *data, uint32_t space, uint64_t pc, char *text, size_t size);
    void *disassemble_data;
    uint16_t elf_machine; /* of the guests, for the lists that do not say; 0: unknown */
    const struct logger *log;
};

#endif
