#include "guest/name.h"

#include <stdlib.h>

/* Weak, so that an emulator in C needs no C++ runtime. */
char *cxa_demangle(const char *symbol, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle") __attribute__((weak));

enum {
    DEMANGLE_NO_MEMORY = -1
};

const char *jitsym__readable_name(struct guest_name *name)
{
    if (!cxa_demangle || !is_mangled(name->symbol))
        return name->symbol;
    const char *known = name->readable;
    if (known)
        return known;

    int status = 0;
    char *demangled = cxa_demangle(name->symbol, NULL, NULL, &status);
    if (status == DEMANGLE_NO_MEMORY)
        return NULL;
    if (!atomic_compare_exchange_strong(&name->readable, &known,
                                        demangled ? demangled : name->symbol))
        free(demangled);
    return name->readable;
}

void jitsym__name_free(struct guest_name *name)
{
    if (name->readable != name->symbol)
        free((void *)name->readable);
}
