/* All that is known of one guest PC. */
#ifndef JITSYM_GUEST_PLACE_H
#define JITSYM_GUEST_PLACE_H

#include "guest/space.h"

struct place {
    uint64_t pc;
    const char *name, *symbol; /* of its function; NULL if unknown */
    uint64_t offset;           /* from the function's entry point */
    uint32_t identity;
    uint16_t flags;
    uint32_t file, line; /* the file is one of the draft's */
    bool statement;      /* by the caller's resolver, or in the listing */

    /* Where a module has the PC. Each may be NULL. */
    const struct mapping *mapping;
    const struct module *module;
    const struct range *unnamed_function;
    const struct symbol *function;
    const struct unit *unit;
    struct instance *instance; /* the innermost */
    uint64_t address;          /* at link time */
};

#endif
