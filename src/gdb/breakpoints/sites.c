#include "gdb/breakpoints/sites.h"

#include "block/anchor.h"
#include "gdb/breakpoints/mailbox.h"
#include "gdb/list/descriptor.h"
#include "guest/guest_set.h"
#include "output/settings.h"

#include <inttypes.h>
#include <stdio.h>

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

/* A label needs a function, and one in the block would show in its frames. */
static void put_site(const struct unit_writer *writer, uint64_t guest_pc, uint64_t address)
{
    char name[sizeof "jitsym_pc_0x" + 2 * sizeof guest_pc];
    snprintf(name, sizeof name, "jitsym_pc_0x%" PRIx64, guest_pc);
    struct die die;
    die_begin(&die, writer->info, DW_TAG_subprogram, true);
    die_string(&die, DW_AT_name, name);
    die_address(&die, DW_AT_low_pc, (uintptr_t)&jitsym__anchor[ANCHOR_SIZE - 1]);
    die_number(&die, DW_AT_high_pc, 1);
    die_end(&die, writer->abbreviations);
    die_begin(&die, writer->info, DW_TAG_label, false);
    die_string(&die, DW_AT_name, "site");
    die_address(&die, DW_AT_low_pc, address);
    die_end(&die, writer->abbreviations);
    die_end_children(writer->info);
}

static void put_sites_of(const struct unit_writer *writer, const struct block *block,
                         uint64_t guest_pc)
{
    const struct mirrors *mirrors = &settings_of(block->owner)->machine.guests->mirrors;
    uint64_t key = mirrors_key(mirrors, block->space, guest_pc);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < block->insn_count; i++) {
        const struct jitsym_insn *insn = &block_insns(block)[i];
        /* One without code at the block's end stops where the last one with code does. */
        if (!(insn->flags & JITSYM_INSN_NO_PC) && insn->host_offset < block->size)
            offset = insn->host_offset;
        if (insn_is_start(insn) && mirrors_key(mirrors, block->space, insn->guest_pc) == key)
            put_site(writer, guest_pc, block->start + offset);
    }
}

void jitsym__sites_put_labels(const struct unit_writer *writer, const struct block *block)
{
    const struct helper_request *request = &jitsym__mailbox.request;
    if (block->flags & BLOCK_CONTINUES)
        return;
    for (uint32_t i = 0; i < request->watched_count && i < MOST_WATCHED_PCS; i++)
        put_sites_of(writer, block, request->watched[i]);
}

uint32_t jitsym__sites_serial(void)
{
    return __atomic_load_n(&jitsym__mailbox.request.watched_serial, __ATOMIC_SEQ_CST);
}

void jitsym__sites_report_added(const struct block *block)
{
    if (!jitsym__sites_are_in(block))
        return;
    jitsym__mailbox.report.site_added = block;
    jitsym__descriptor_wake_debugger();
    jitsym__mailbox.report.site_added = NULL;
}

/* The helper drops all that the change removes, so the rest of a flush lies outside its range. */
void jitsym__sites_report_removed(const struct block *block, const struct change *change)
{
    const struct helper_request *request = &jitsym__mailbox.request;
    if (block->start >= request->sites_end || block_end(block) <= request->sites_start ||
        !jitsym__sites_are_in(block))
        return;
    jitsym__mailbox.report.sites_removed = change;
    jitsym__descriptor_wake_debugger();
    jitsym__mailbox.report.sites_removed = NULL;
}
