/* All that is known of one guest PC. */
#ifndef JITSYM_GUEST_PLACE_H
#define JITSYM_GUEST_PLACE_H

#include "guest/module.h"

struct place {
    uint64_t pc;
    const char *name, *symbol; /* of its function; NULL if unknown */
    uint64_t offset;           /* from the function's entry */
    uint32_t identity;
    uint16_t flags;
    const char *file;
    uint32_t line;
    bool statement; /* by the caller's resolver */

    /* Where a module has the PC. Each may be NULL. */
    const struct module *module;
    const struct symbol *function;
    const struct unit *unit;
    struct instance *instance; /* the innermost */
    uint64_t address;          /* at link time */
};

#endif
