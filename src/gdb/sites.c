#include "gdb/sites.h"

#include "gdb/descriptor.h"
#include "gdb/link.h"

bool jitsym__has_site(const struct block *block)
{
    const struct helper_request *request = &jitsym__link()->request;
    for (uint32_t watched = 0; watched < request->watched_count && watched < MOST_WATCHED_PCS;
         watched++) {
        for (uint32_t i = 0; i < block->insn_count; i++) {
            if (block_insns(block)[i].guest_pc == request->watched[watched])
                return true;
        }
    }
    return false;
}

static void tell_helper(const struct block **field, const struct block *block)
{
    if (!jitsym__has_site(block))
        return;
    *field = block;
    jitsym__wake_debugger();
    *field = NULL;
}

void jitsym__sites_report_added(const struct block *block)
{
    tell_helper(&jitsym__link()->report.site_added, block);
}

void jitsym__sites_report_removed(struct block_list list, const struct change *change)
{
    struct helper_link *link = jitsym__link();
    for (size_t i = 0; link->request.watched_count && i < list.count; i++) {
        if (change_removes(change, list.blocks[i]))
            tell_helper(&link->report.site_removed, list.blocks[i]);
    }
}
