/* The calls that concern a context as a whole. */
#include "core/context.h"

#include "core/call.h"
#include "core/check.h"
#include "core/outputs.h"
#include "core/process.h"

#include <errno.h>
#include <stdlib.h>

static void free_context(struct jitsym *js)
{
    jitsym__index_free(&js->blocks);
    jitsym__guests_free(&js->guests);
    jitsym__settings_free(&js->settings);
    free(js);
}

static int open_context(const struct jitsym_options *options, struct jitsym **out)
{
    struct jitsym *js = calloc(1, sizeof *js);
    if (!js)
        return -ENOMEM;
    int error = jitsym__settings_read(&js->settings, options);
    if (!error && !out)
        error = LOG_FAILURE(&js->settings.log, -EINVAL, "jitsym_open: out is NULL");
    if (!error)
        error = jitsym__process_init();
    if (!error) {
        jitsym__lock(LOCK_OUTPUTS);
        error = jitsym__process_set_outputs(js, js->settings.outputs);
        if (!error)
            jitsym__list_context(js);
        jitsym__unlock(LOCK_OUTPUTS);
    }
    if (error)
        free_context(js);
    else
        *out = js;
    return error;
}

PUBLIC int jitsym_open(const struct jitsym_options *options, struct jitsym **out)
{
    struct call call = enter_call();
    return leave_call(call, open_context(options, out));
}

PUBLIC void jitsym_close(struct jitsym *js)
{
    if (!js)
        return;
    struct call call = enter_call();
    jitsym__lock(LOCK_OUTPUTS);
    jitsym__process_set_outputs(js, 0);
    jitsym__caches_disown(&js->settings.owner);
    jitsym__unlist_context(js);
    jitsym__unlock(LOCK_OUTPUTS);
    free_context(js);
    leave_call(call, 0);
}

PUBLIC uint32_t jitsym_outputs(const struct jitsym *js)
{
    return outputs_of(js);
}

static int set_outputs_locked(struct jitsym *js, uint32_t outputs)
{
    /* With every output off, removals went unnoticed. */
    if (!outputs_of(js)) {
        jitsym__index_free(&js->blocks);
        jitsym__guests_free(&js->guests);
    }
    int error = jitsym__process_set_outputs(js, outputs);
    if (!(outputs_of(js) & JITSYM_GDB)) {
        for (struct guest *guest = js->guests.newest; guest; guest = guest->older)
            guest->in_catalog = false;
        js->lacks_catalog = js->guests.newest != NULL;
    }
    return error;
}

PUBLIC int jitsym_set_outputs(struct jitsym *js, uint32_t outputs)
{
    if (!js)
        return 0;
    struct call call = enter_call();
    int error = jitsym__check_outputs("jitsym_set_outputs: outputs", outputs,
                                      js->settings.observer.struct_size, &js->settings.log);
    if (!error) {
        jitsym__lock(LOCK_GUESTS_EXCLUSIVE);
        jitsym__lock(LOCK_OUTPUTS);
        error = set_outputs_locked(js, outputs);
        jitsym__unlock(LOCK_OUTPUTS);
        jitsym__unlock(LOCK_GUESTS_EXCLUSIVE);
        jitsym__publish_catalogs(js);
    }
    return leave_call(call, error);
}

PUBLIC int jitsym_sync(struct jitsym *js)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    jitsym__publish_catalogs(js);
    jitsym__lock(LOCK_OUTPUTS);
    int error = jitsym__outputs_sync(js);
    jitsym__unlock(LOCK_OUTPUTS);
    return leave_call(call, error);
}
