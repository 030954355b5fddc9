#include "gdb/breakpoints/sites.h"

#include "gdb/breakpoints/mailbox.h"
#include "gdb/list/descriptor.h"
#include "guest/guest_set.h"
#include "output/settings.h"

bool jitsym__sites_are_in(const struct block *block)
{
    const struct helper_request *request = &jitsym__mailbox.request;
    if (!request->watched_count)
        return false;
    const struct mirrors *mirrors = &settings_of(block->owner)->machine.guests->mirrors;
    for (uint32_t watched = 0; watched < request->watched_count && watched < MOST_WATCHED_PCS;
         watched++) {
        uint64_t key = mirrors_key(mirrors, block->space, request->watched[watched]);
        for (uint32_t i = 0; i < block->insn_count; i++) {
            if (mirrors_key(mirrors, block->space, block_insns(block)[i].guest_pc) == key)
                return true;
        }
    }
    return false;
}

static void tell_helper(const struct block **field, const struct block *block)
{
    if (!jitsym__sites_are_in(block))
        return;
    *field = block;
    jitsym__descriptor_wake_debugger();
    *field = NULL;
}

void jitsym__sites_report_added(const struct block *block)
{
    tell_helper(&jitsym__mailbox.report.site_added, block);
}

void jitsym__sites_report_removed(const struct block *block)
{
    tell_helper(&jitsym__mailbox.report.site_removed, block);
}
