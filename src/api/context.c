#include "api/context.h"

#include "util/locks.h"

#include <inttypes.h>

void jitsym__context_forget_if_off(struct jitsym *js)
{
    if (outputs_of(js))
        return;
    jitsym__output_set_forget_blocks(&js->outputs);
    jitsym__guest_set_clear(&js->guests);
    js->has_users_guests = false;
}

void jitsym__context_tell_new_modules(struct jitsym *js, uint32_t outputs)
{
    /* An output hears of modules from the oldest on, so those that it lacks are the newest. */
    struct module *first_untold = NULL;
    for (struct module *module = js->guests.newest_module;
         module && outputs & ~module->told_outputs; module = module->older)
        first_untold = module;
    for (struct module *module = first_untold; module; module = module->newer)
        jitsym__output_set_module_loaded(&js->outputs, outputs, module);
}

void jitsym__context_tell_modules(struct jitsym *js)
{
    /* New modules come first, so that a debugger's breakpoints never lose their last location. */
    uint32_t wanting = jitsym__output_set_wanting_modules(&js->outputs);
    jitsym__context_tell_new_modules(js, wanting);
    js->outputs_with_every_module = js->guests.newest_module ? wanting : UINT32_MAX;

    for (struct module *module; (module = jitsym__guest_set_take_unused(&js->guests));) {
        jitsym__output_set_module_unloaded(&js->outputs, module);
        jitsym__module_release(module);
    }
}

void jitsym__context_catch_up(struct jitsym *js)
{
    uint32_t lacking = outputs_on(&js->outputs) & ~js->outputs_with_every_module;
    if (!lacking || !(lacking & jitsym__output_set_wanting_modules(&js->outputs)))
        return;
    jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
    jitsym__context_tell_modules(js);
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
}

void jitsym__context_log_eviction(struct jitsym *js, const struct block *block, size_t count)
{
    jitsym__log(&js->settings.log, js->has_evicted ? JITSYM_LOG_INFO : JITSYM_LOG_WARNING,
                "%s at %#" PRIx64 " overlaps and evicts %zu live block%s; remove or flush before "
                "overwriting code, or a debugger may corrupt it",
                block_name(block), block->start, count, count == 1 ? "" : "s");
    js->has_evicted = true;
}
