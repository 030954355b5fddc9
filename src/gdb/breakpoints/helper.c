#include "gdb/breakpoints/helper.h"

#include "gdb/breakpoints/mailbox.h"
#include "gdb/breakpoints/sites.h"
#include "gdb/breakpoints/wanted.h"
#include "gdb/list/debugger.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/state.h"

bool jitsym__helper_is_filtering(void)
{
    struct helper_request *request = &jitsym__mailbox.request;
    /* gdb may have detached while the process ran. */
    if (request->filtering && !jitsym__debugger_attached())
        request->filtering = false;
    return request->filtering;
}

static void end_quiet(bool must_tell)
{
    for (struct jit_code_entry *link = jitsym__gdb.first.link.next_entry;
         link && link != &jitsym__gdb.last.link; link = link->next_entry) {
        struct entry *entry = (struct entry *)link;
        if (entry->state == ENTRY_QUIET && must_tell)
            jitsym__descriptor_announce(entry);
        entry->state = ENTRY_ANNOUNCED;
    }
    jitsym__mailbox.report.any_quiet = false;
}

void jitsym__helper_catch_up(void)
{
    /* A debugger that attached later has read the whole list, and would get each entry twice. */
    if (jitsym__mailbox.report.any_quiet && !jitsym__helper_is_filtering())
        end_quiet(jitsym__debugger_tracer() == jitsym__gdb.unaware_tracer);
}

void jitsym__helper_forget_parent(void)
{
    jitsym__mailbox.request.armed = jitsym__mailbox.request.filtering = false;
    if (jitsym__mailbox.report.any_quiet)
        end_quiet(false);
}

void jitsym__helper_admit(struct entry *entry)
{
    struct helper_report *report = &jitsym__mailbox.report;
    entry->serial = ++jitsym__gdb.last_serial;
    if (!jitsym__helper_is_filtering())
        return;
    if (!report->any_quiet)
        jitsym__gdb.unaware_tracer = jitsym__debugger_tracer();
    report->any_quiet = true;
    entry->state = ENTRY_QUIET;
}

bool jitsym__helper_wants(const struct block *block)
{
    return !jitsym__helper_is_filtering() || jitsym__sites_are_in(block) ||
           jitsym__wanted_includes(block);
}

bool jitsym__helper_has_copied(uint64_t serial)
{
    /* A helper that has stopped filtering in the middle of this call has not said what it has. */
    return serial <= jitsym__mailbox.request.copied_serial || !jitsym__helper_is_filtering();
}
