#include "tool/process/remote.h"

#include "api/context.h"

uint64_t remote_context_owner(const struct remote_context *context)
{
    return context->address + offsetof(struct jitsym, settings.owner);
}

struct remote_context *remote_context_of(const struct library *library, const void *owner)
{
    FOR_EACH (context, &library->contexts) {
        if (remote_context_owner(*context) == (uintptr_t)owner)
            return *context;
    }
    return NULL;
}
