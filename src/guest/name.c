#include "guest/name.h"

#include "util/large_stack.h"

#include <errno.h>
#include <stdlib.h>

/* Weak, so that an emulator in C needs no C++ runtime. */
char *cxa_demangle(const char *symbol, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle") __attribute__((weak));

enum {
    DEMANGLE_NO_MEMORY = -1
};

struct demangling {
    const char *symbol;
    char *result; /* NULL for a name that is not valid */
};

static int demangle(void *data)
{
    struct demangling *job = data;
    int status = 0;
    job->result = cxa_demangle(job->symbol, NULL, NULL, &status);
    return status == DEMANGLE_NO_MEMORY ? -ENOMEM : 0;
}

const char *jitsym__name_readable(struct guest_name *name)
{
    if (!cxa_demangle || !is_mangled(name->symbol))
        return name->symbol;
    const char *known = name->readable;
    if (known)
        return known;

    struct demangling job = {name->symbol, NULL};
    if (jitsym__large_stack_run(demangle, &job) != 0)
        return NULL;
    if (!atomic_compare_exchange_strong(&name->readable, &known,
                                        job.result ? job.result : name->symbol))
        free(job.result);
    return name->readable;
}

void jitsym__name_free(struct guest_name *name)
{
    if (name->readable != name->symbol)
        free((void *)name->readable);
}
