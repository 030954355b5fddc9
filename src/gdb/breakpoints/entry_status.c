#include "gdb/breakpoints/entry_status.h"

#include "gdb/breakpoints/helper.h"
#include "gdb/breakpoints/trap_scan.h"
#include "gdb/list/debugger.h"

bool jitsym__entry_status_may_hold_breakpoints(const struct entry *entry)
{
    return jitsym__debugger_attached() &&
           (entry->state == ENTRY_ANNOUNCED || helper_has_copy(entry));
}

bool jitsym__entry_status_is_editable(const struct entry *entry)
{
    return !entry->never_merges && !jitsym__entry_status_may_hold_breakpoints(entry);
}

bool jitsym__entry_status_holds_breakpoint(const struct entry *entry)
{
    return jitsym__entry_status_may_hold_breakpoints(entry) &&
           jitsym__entry_any_block(entry, jitsym__trap_scan_finds_breakpoint);
}
