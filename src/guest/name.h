/* A function's name as its guest spells it, demangled on first use. */
#ifndef JITSYM_GUEST_NAME_H
#define JITSYM_GUEST_NAME_H

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

struct guest_name {
    const char *symbol;
    _Atomic(const char *) readable;
};

static inline bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && symbol[1] == 'Z';
}

/* Of Rust's second scheme, which only a debugger can demangle. Its first is that of C++. */
static inline bool is_rust_symbol(const char *symbol)
{
    return strncmp(symbol, "_RN", 3) == 0 || strncmp(symbol, "_RI", 3) == 0;
}

/* The symbol itself in a process without a C++ runtime; NULL without memory. Thread-safe. */
const char *jitsym__name_readable(struct guest_name *name);

void jitsym__name_free(struct guest_name *name);

#endif
