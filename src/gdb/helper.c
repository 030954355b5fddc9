#include "gdb/helper.h"

#include "gdb/debugger.h"
#include "gdb/descriptor.h"
#include "gdb/link.h"
#include "gdb/sites.h"
#include "gdb/state.h"
#include "gdb/wishes.h"

bool jitsym__helper_is_filtering(void)
{
    struct helper_request *request = &jitsym__link()->request;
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
    jitsym__link()->report.any_quiet = false;
}

void jitsym__helper_catch_up(void)
{
    /* A debugger that attached later has read the whole list, and would get each entry twice. */
    if (jitsym__link()->report.any_quiet && !jitsym__helper_is_filtering())
        end_quiet(jitsym__debugger_tracer() == jitsym__gdb.unaware_tracer);
}

void jitsym__helper_forget_parent(void)
{
    struct helper_link *link = jitsym__link();
    link->request.armed = link->request.filtering = false;
    if (link->report.any_quiet)
        end_quiet(false);
}

void jitsym__helper_admit(struct entry *entry)
{
    struct helper_report *report = &jitsym__link()->report;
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
           jitsym__wishes_include(block);
}

bool jitsym__helper_has_copied(uint64_t serial)
{
    /* A helper that has stopped filtering in the middle of this call has not said what it has. */
    return serial <= jitsym__link()->request.copied_serial || !jitsym__helper_is_filtering();
}
