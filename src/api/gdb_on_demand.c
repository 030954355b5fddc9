#include "api/gdb_on_demand.h"

#include "api/registry.h"
#include "gdb/list/debugger.h"
#include "gdb/list/descriptor.h"

bool jitsym__gdb_on_demand_is_wanted(void)
{
    return __atomic_load_n(&jitsym__mailbox.request.wants_gdb_output, __ATOMIC_RELAXED) &&
           jitsym__debugger_attached();
}

static bool lacks_gdb_output(const struct jitsym *js)
{
    return outputs_of(js) && !(outputs_of(js) & JITSYM_GDB);
}

/* All at once, so that the helper can drop its files, in which their blocks may be mixed. */
static void start_in_every_context(void)
{
    jitsym__mailbox.report.is_switching = true;
    for (struct jitsym *js = jitsym__registry.contexts; js; js = js->next) {
        if (!lacks_gdb_output(js))
            continue;
        js->outputs_on_demand = JITSYM_GDB;
        if (jitsym__registry_set_outputs(js, outputs_of(js) | JITSYM_GDB) == 0)
            continue;
        jitsym__mailbox.request.wants_gdb_output = false;
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                    "no memory for the gdb output, so breakpoints will miss new blocks");
    }
    jitsym__mailbox.report.is_switching = false;
    jitsym__descriptor_wake_debugger();
}

/* The catalogs come first, since they tell the filter which of the blocks gdb must hear of. */
static void start_on_demand(struct jitsym *js)
{
    jitsym__locks_take(LOCK_OUTPUTS);
    jitsym__descriptor_acquire();
    jitsym__locks_release(LOCK_OUTPUTS);
    jitsym__context_tell_new_modules(js, JITSYM_GDB);
    jitsym__locks_take(LOCK_OUTPUTS);
    start_in_every_context();
    jitsym__descriptor_release();
    jitsym__locks_release(LOCK_OUTPUTS);
}

static void stop_on_demand(struct jitsym *js)
{
    jitsym__locks_take(LOCK_OUTPUTS);
    jitsym__registry_set_outputs(js, outputs_of(js) & ~js->outputs_on_demand);
    js->outputs_on_demand = 0;
    jitsym__locks_release(LOCK_OUTPUTS);
}

void jitsym__gdb_on_demand_switch(struct jitsym *js)
{
    bool is_wanted = jitsym__gdb_on_demand_is_wanted();
    if (!is_wanted)
        __atomic_store_n(&jitsym__mailbox.request.wants_gdb_output, false, __ATOMIC_RELAXED);
    if (is_wanted ? !lacks_gdb_output(js) : !js->outputs_on_demand)
        return;
    jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
    /* Another thread may have been first. */
    if (!is_wanted)
        stop_on_demand(js);
    else if (lacks_gdb_output(js))
        start_on_demand(js);
    for (struct module *module = js->guests.newest_module; module; module = module->older)
        module->told_outputs &= outputs_of(js);
    jitsym__context_tell_modules(js);
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
}
