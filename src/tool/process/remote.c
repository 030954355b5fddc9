#include "tool/process/remote.h"

#include "api/context.h"

struct remote_context *remote_context_of(const struct library *library, const void *owner)
{
    FOR_EACH (context, &library->contexts) {
        if ((*context)->address + offsetof(struct jitsym, settings.owner) == (uintptr_t)owner)
            return *context;
    }
    return NULL;
}
