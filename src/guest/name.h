/* A function's name as its guest spells it, demangled on first use. */
#ifndef JITSYM_GUEST_NAME_H
#define JITSYM_GUEST_NAME_H

#include <stdatomic.h>
#include <stdbool.h>

struct guest_name {
    const char *symbol;
    _Atomic(const char *) readable;
};

static inline bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && symbol[1] == 'Z';
}

/* The symbol itself in a process without a C++ runtime; NULL without memory. Thread-safe. */
const char *jitsym__name_readable(struct guest_name *name);

void jitsym__name_free(struct guest_name *name);

#endif
