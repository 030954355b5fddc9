#include "core/process.h"

#include "core/call.h"
#include "core/outputs.h"

static struct jitsym *contexts;

/* This process was copied in the middle of a change, so no output's state can be trusted. */
static bool is_torn_copy;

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
    js->outputs = 0;
    js->blocks = (struct index){0};
    js->guests = (struct guest_set){0};
}

/* Runs at the child's first call, not at the fork: most children only exec, and need no files. */
static void take_over_contexts(bool is_torn)
{
    is_torn_copy |= is_torn;
    if (!is_torn_copy)
        jitsym__outputs_forget_parent();
    for (struct jitsym *js = contexts; js; js = js->next) {
        if (is_torn_copy)
            abandon(js);
        else
            jitsym__outputs_restart(js);
    }
}

int jitsym__process_init(void)
{
    return jitsym__locks_init(take_over_contexts);
}

int jitsym__process_set_outputs(struct jitsym *js, uint32_t outputs)
{
    if (!is_torn_copy)
        return jitsym__outputs_set(js, outputs);
    if (outputs)
        report_torn_copy(js);
    return 0;
}

void jitsym__list_context(struct jitsym *js)
{
    js->next = contexts;
    contexts = js;
}

void jitsym__unlist_context(struct jitsym *js)
{
    struct jitsym **link = &contexts;
    while (*link != js)
        link = &(*link)->next;
    *link = js->next;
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
    if (!jitsym__lock_at_exit())
        return;
    for (struct jitsym *js = contexts; js; js = js->next)
        jitsym__outputs_sync(js);
    jitsym__unlock(LOCK_OUTPUTS);
}
