/* The calls that concern a context as a whole. */
#include "api/call.h"
#include "api/check.h"
#include "api/gdb_on_demand.h"
#include "api/internal_calls.h"
#include "api/registry.h"
#include "api/setup.h"
#include "gdb/gdb_output.h"
#include "gdb/link/thread_cpus.h"

#include <errno.h>
#include <stdlib.h>

static void free_context(struct jitsym *js)
{
    jitsym__thread_cpus_forget_owner(&js->settings.owner);
    jitsym__output_set_free(&js->outputs);
    jitsym__guest_set_free(&js->guests);
    jitsym__sources_free(&js->sources);
    jitsym__map_free(&js->listing.lines);
    jitsym__setup_free_settings(&js->settings);
    free(js);
}

static int open_context(const struct jitsym_options *options, struct jitsym **out)
{
    struct jitsym *js = calloc(1, sizeof *js);
    if (!js)
        return -ENOMEM;
    js->outputs_with_every_module = UINT32_MAX;
    js->settings.machine.guests = &js->guests;
    js->settings.caches = &js->caches;
    js->settings.sources = js->listing.sources = &js->sources;
    const struct jitsym_machine *machine = NULL;
    int error = jitsym__setup_read_settings(&js->settings, options, &machine);
    js->settings.owner.file_names = &js->outputs.blocks.store.files;
    js->settings.guest.listing = js->settings.guest.shows_listing ? &js->listing : NULL;
    if (!error && !out)
        error = LOG_FAILURE(&js->settings.log, -EINVAL, "jitsym_open: out is NULL");
    if (!error)
        error = jitsym__registry_init();
    if (!error && machine)
        error = jitsym__machine_set(js, machine, "options.machine");
    if (!error)
        error = jitsym__output_set_init(&js->outputs, jitsym__registry_outputs, &js->settings);
    if (!error) {
        jitsym__locks_take(LOCK_OUTPUTS);
        error = jitsym__registry_set_outputs(js, js->settings.outputs);
        if (!error)
            jitsym__registry_add_context(js);
        jitsym__locks_release(LOCK_OUTPUTS);
    }
    if (error) {
        free_context(js);
        return error;
    }
    jitsym__guest_calls_load_users(js);
    *out = js;
    return 0;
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
    follow_demand_for_gdb(js);
    jitsym__locks_take(LOCK_OUTPUTS);
    jitsym__regions_forget(js, (struct range){0, UINT64_MAX});
    jitsym__registry_set_outputs(js, 0);
    jitsym__registry_remove_context(js);
    jitsym__chain_free(&js->chain);
    jitsym__locks_release(LOCK_OUTPUTS);
    free_context(js);
    leave_call(call, 0);
}

PUBLIC uint32_t jitsym_outputs(const struct jitsym *js)
{
    return js ? outputs_of(js) & ~js->outputs_on_demand : 0;
}

PUBLIC int jitsym_debugger_attached(const struct jitsym *js)
{
    return has_server(js) || (outputs_of(js) && jitsym__gdb_on_demand_is_wanted()) ||
           (outputs_of(js) & JITSYM_GDB && jitsym__gdb_output_has_debugger(&js->settings));
}

PUBLIC int jitsym_set_cpu(struct jitsym *js, const void *cpu, uint32_t space)
{
    if (!js)
        return 0;
    struct call call = enter_call();
    int error = jitsym__thread_cpus_set(&js->settings.owner, cpu, space);
    if (error)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR, "cannot note this thread's CPU: %s",
                    strerror(-error));
    return leave_call(call, error);
}

static int set_outputs_locked(struct jitsym *js, uint32_t outputs)
{
    jitsym__context_forget_if_off(js);
    uint32_t kept = outputs && jitsym__gdb_on_demand_is_wanted() ? outputs_of(js) & JITSYM_GDB : 0;
    int error = jitsym__registry_set_outputs(js, outputs | kept);
    if (!error)
        js->outputs_on_demand = kept & ~outputs;
    for (struct module *module = js->guests.newest_module; module; module = module->older)
        module->told_outputs &= outputs_of(js);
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
        follow_demand_for_gdb(js);
        jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
        jitsym__locks_take(LOCK_OUTPUTS);
        error = set_outputs_locked(js, outputs);
        jitsym__locks_release(LOCK_OUTPUTS);
        jitsym__context_tell_modules(js);
        jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
        jitsym__guest_calls_load_users(js);
    }
    return leave_call(call, error);
}

PUBLIC int jitsym_sync(struct jitsym *js)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    follow_demand_for_gdb(js);
    jitsym__context_catch_up(js);
    jitsym__locks_take(LOCK_OUTPUTS);
    int error = jitsym__output_set_sync(&js->outputs);
    jitsym__locks_release(LOCK_OUTPUTS);
    return leave_call(call, error);
}
