/*
 * Linkers leave the debug info of discarded functions at address 0, 1 or -1. Where real code lies
 * that low, libdw mixes their rows with its rows, and only the source lines tell them apart.
 */
#ifndef JITSYM_GUEST_FORMATS_ELF_DISCARDED_H
#define JITSYM_GUEST_FORMATS_ELF_DISCARDED_H

#include "guest/module.h"

struct source_function {
    uint64_t start, end;
    const char *file;
    int line;
    bool is_live;
};

/* Of one unit. */
struct source_functions {
    VECTOR(struct source_function);
    uint64_t doubtful_end; /* no discarded row lies above it */
};

/* For a function's or a unit's range. */
bool jitsym__discarded_is_live_range(const struct module *module, uint64_t start, uint64_t end);

void jitsym__discarded_add_function(struct source_functions *functions,
                                    struct source_function added);
int jitsym__discarded_finish_functions(struct source_functions *functions);

bool jitsym__discarded_has_row(const struct source_functions *functions,
                               const struct guest_line *row);

#endif
