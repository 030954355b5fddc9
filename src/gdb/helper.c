#include "gdb/helper.h"

#include "gdb/debugger.h"
#include "gdb/descriptor.h"
#include "gdb/link.h"
#include "gdb/pattern.h"
#include "gdb/sites.h"

struct helper_request jitsym__request;

static volatile bool changing_list;

/* Runs at a stop, with every other thread held, so it is like a signal handler to them. */
static void catch_up(void)
{
    if (!jitsym__first_entry.link.next_entry)
        return;
    jitsym__announce_quiet_entries();
    if (!changing_list) {
        jitsym__sites_update();
        jitsym__settle();
    }
}

__attribute__((used, visibility("default"))) const struct gdb_link jitsym_gdb_link = {
    .version = LINK_VERSION,
    .self = &jitsym_gdb_link,
    .first = &jitsym__first_entry,
    .last = &jitsym__last_entry,
    .catch_up = catch_up,
    .request = &jitsym__request,
};

static bool is_filtering(void)
{
    /* A forked child inherits the request, but not the debugger. */
    if (jitsym__request.filtering && !jitsym__debugger_attached())
        jitsym__request.filtering = false;
    return jitsym__request.filtering;
}

void jitsym__helper_enter(void)
{
    changing_list = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (!is_filtering())
        jitsym__announce_quiet_entries();
}

void jitsym__helper_leave(void)
{
    if (jitsym__first_entry.link.next_entry) {
        jitsym__sites_update();
        jitsym__settle();
    }
    atomic_signal_fence(memory_order_seq_cst);
    changing_list = false;
}

bool jitsym__helper_wants(struct block_list list)
{
    if (!is_filtering())
        return true;
    bool wanted = false;
    for (const struct block *const *block = list.blocks; block < list.blocks + list.count;
         block++) {
        wanted |= jitsym__has_site(*block);
        for (uint32_t i = 0; i < jitsym__request.pattern_count && i < MOST_PATTERNS; i++)
            wanted |= jitsym__pattern_matches(&jitsym__request.patterns[i], *block);
    }
    return wanted;
}
