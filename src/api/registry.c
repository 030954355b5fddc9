#include "api/registry.h"

#include "api/call.h"
#include "api/switches.h"
#include "gdb/breakpoints/mailbox.h"
#include "gdb/gdb_output.h"
#include "gdb/link/link.h"
#include "gdb/list/debugger.h"
#include "output/output.h"
#include "perf/perf_outputs.h"
#include "unwind/unwind_output.h"
#include "util/gate.h"

/* While any output is on, the index keeps the records. */
static const struct output_type records_output = {
    .bit = JITSYM_RECORDS, .name = "the records", .size = sizeof(struct output)};

#define TYPE_OF_OUTPUT(name, word, type) &(type),

const struct output_type *const jitsym__registry_outputs[] = {EACH_OUTPUT(TYPE_OF_OUTPUT) NULL};

struct registry jitsym__registry;

static void report_torn_copy(const struct jitsym *js)
{
    jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                "every output is off in this child, which was forked while a call of the library "
                "was under way; around a raw clone(), call jitsym_before_fork()");
}

/* What the context held is leaked, since it may be half changed. */
static void abandon(struct jitsym *js)
{
    if (outputs_of(js))
        report_torn_copy(js);
    jitsym__output_set_abandon(&js->outputs);
    js->guests = (struct guest_set){0};
    js->sources = (struct sources){0};
    js->listing.lines = (struct map){0};
    js->chain = (struct call_chain){0};
    js->region_entries = (struct region_entries){0};
}

/* Runs at the child's first call, not at the fork: most children only exec, and need no files. */
static void take_over_contexts(bool is_torn)
{
    jitsym__registry.is_torn_copy |= is_torn;
    for (const struct output_type *const *type = jitsym__registry_outputs; *type; type++) {
        if (!jitsym__registry.is_torn_copy && (*type)->forget_parent)
            (*type)->forget_parent();
    }
    for (struct jitsym *js = jitsym__registry.contexts; js; js = js->next) {
        if (jitsym__registry.is_torn_copy)
            abandon(js);
        else
            jitsym__output_set_resume_in_child(&js->outputs);
    }
    jitsym__gate_open();
}

int jitsym__registry_init(void)
{
    jitsym__gdb_output_init();
    return jitsym__locks_init(take_over_contexts, jitsym__debugger_attached);
}

int jitsym__registry_set_outputs(struct jitsym *js, uint32_t outputs)
{
    if (jitsym__registry.is_torn_copy) {
        if (outputs)
            report_torn_copy(js);
        return 0;
    }
    jitsym__mailbox_open(jitsym__jit_interface_hook());
    if (outputs & JITSYM_GDB)
        jitsym__region_entries_show(&js->region_entries, false);
    int error = jitsym__output_set_switch(&js->outputs, (outputs & ~JITSYM_UNWIND) |
                                                            (outputs_of(js) & JITSYM_UNWIND));
    jitsym__region_entries_show(&js->region_entries, !(outputs_of(js) & JITSYM_GDB));
    return error;
}

void jitsym__registry_add_context(struct jitsym *js)
{
    jitsym__link_set_contexts((struct context_list){&jitsym__registry.contexts,
                                                    offsetof(struct jitsym, outputs),
                                                    offsetof(struct jitsym, next)});
    js->next = jitsym__registry.contexts;
    jitsym__registry.contexts = js;
    jitsym__server_notices_give((struct notice){.kind = NOTICE_MACHINE});
}

void jitsym__registry_remove_context(struct jitsym *js)
{
    struct jitsym **link = &jitsym__registry.contexts;
    while (*link != js)
        link = &(*link)->next;
    *link = js->next;
    for (struct cache *cache; (cache = js->caches);) {
        js->caches = cache->next;
        cache->next = jitsym__registry.caches;
        jitsym__registry.caches = cache;
    }
}

PUBLIC void jitsym_before_fork(void)
{
    jitsym__locks_before_fork();
}

PUBLIC void jitsym_after_fork_parent(void)
{
    jitsym__locks_after_fork_parent();
}

PUBLIC void jitsym_after_fork_child(void)
{
    struct call call = enter_call();
    jitsym__locks_after_fork_child();
    jitsym__locks_notice_copy();
    leave_call(call, 0);
}

__attribute__((destructor)) static void complete_files_at_exit(void)
{
    if (!jitsym__locks_take_at_exit())
        return;
    for (struct jitsym *js = jitsym__registry.contexts; js; js = js->next)
        jitsym__output_set_sync(&js->outputs);
    jitsym__locks_release(LOCK_OUTPUTS);
}
