#include "guest/name.h"

#include "util/large_stack.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Weak, so that an emulator in C needs no C++ runtime. */
char *cxa_demangle(const char *symbol, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle")
    __attribute__((weak, visibility("default")));

enum {
    DEMANGLE_NO_MEMORY = -1
};

struct demangling {
    const char *symbol;
    char *result; /* NULL for a name that is not valid */
};

/* A suffix such as "@plt" is no part of the mangling, and is kept. */
static int demangle(void *data)
{
    struct demangling *job = data;
    const char *suffix = job->symbol + strcspn(job->symbol, "@");
    char *stem = strndup(job->symbol, suffix - job->symbol);
    int status = DEMANGLE_NO_MEMORY;
    char *plain = stem ? cxa_demangle(stem, NULL, NULL, &status) : NULL;
    if (plain && asprintf(&job->result, "%s%s", plain, suffix) < 0)
        status = DEMANGLE_NO_MEMORY;
    free(plain);
    free(stem);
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
