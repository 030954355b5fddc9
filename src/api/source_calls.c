/* The call that gives sources from memory. */
#include "api/call.h"
#include "api/check.h"
#include "api/context.h"
#include "util/bounds.h"
#include "util/locks.h"

static int change_source(struct jitsym *js, const char *name, const char *text, size_t size)
{
    int error = 0;
    jitsym__locks_take(LOCK_OUTPUTS);
    if (text)
        error = jitsym__sources_set(&js->sources, name, text, size);
    else
        jitsym__sources_forget(&js->sources, name);
    jitsym__locks_release(LOCK_OUTPUTS);
    if (error == -E2BIG)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                    "jitsym_add_source: the sources together are past the limit of %d bytes",
                    LIMIT_ALL_SOURCES);
    return error;
}

PUBLIC int jitsym_add_source(struct jitsym *js, const char *name, const char *text, size_t size)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    int error = jitsym__check_source(name, text, size, &js->settings.log);
    return leave_call(call, error ? error : change_source(js, name, text, size));
}
