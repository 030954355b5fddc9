#include "gdb/sites.h"

#include "core/host.h"
#include "elf/debugger_file.h"
#include "gdb/descriptor.h"
#include "gdb/link.h"
#include "gdb/table.h"

enum {
    MOST_SITES = 1024,
    FILE_BYTES_A_SITE = 64,
    FILE_BYTES_FIXED = 2048
};

static struct site sites[MOST_SITES];
static size_t site_count;
static struct entry entry;
static bool listed;

static size_t watched_count(void)
{
    size_t count = jitsym__request.watched_count;
    return count < MOST_WATCHED_PCS ? count : MOST_WATCHED_PCS;
}

static bool is_watched(const struct block *block, const struct jitsym_insn *insn)
{
    for (size_t i = 0; i < watched_count(); i++) {
        if (jitsym__request.watched[i] == insn->guest_pc)
            return !(insn->flags & JITSYM_INSN_NO_PC) && !(block->flags & BLOCK_CONTINUES) &&
                   insn->host_offset < block->size;
    }
    return false;
}

bool jitsym__has_site(const struct block *block)
{
    for (uint32_t i = 0; watched_count() && i < block->insn_count; i++) {
        if (is_watched(block, &block_insns(block)[i]))
            return true;
    }
    return false;
}

void jitsym__sites_note(struct block_list list, const struct change *change)
{
    for (size_t i = 0; watched_count() && i < list.count; i++) {
        if ((!change || change_removes(change, list.blocks[i])) && jitsym__has_site(list.blocks[i]))
            jitsym__request.watched_changed = true;
    }
}

static void add_sites_of(const struct block *block)
{
    for (uint32_t i = 0; i < block->insn_count && site_count < MOST_SITES; i++) {
        const struct jitsym_insn *insn = &block_insns(block)[i];
        /* An instruction that is described in several pieces starts once. */
        bool repeats = i && insn[-1].guest_pc == insn->guest_pc && insn[-1].flags == insn->flags;
        if (!repeats && is_watched(block, insn))
            sites[site_count++] = (struct site){insn->guest_pc, block->start + insn->host_offset};
    }
}

static void find_sites(void)
{
    /* One site that never runs keeps each breakpoint alive while its PC has no code. */
    static _Alignas(LONGEST_TRAP) unsigned char parking[MOST_WATCHED_PCS][LONGEST_TRAP];
    for (site_count = 0; site_count < watched_count(); site_count++)
        sites[site_count] =
            (struct site){jitsym__request.watched[site_count], (uintptr_t)parking[site_count]};

    struct entry_table table = jitsym__table();
    for (size_t i = 0; i < table.count; i++) {
        for (size_t slot = 0; slot < table.entries[i]->list.count; slot++)
            add_sites_of(table.entries[i]->list.blocks[slot]);
    }
}

void jitsym__sites_drop(void)
{
    if (listed)
        jitsym__unlist_extra(&entry);
    listed = false;
    jitsym__request.watched_changed = watched_count() > 0;
}

void jitsym__sites_update(void)
{
    if (!jitsym__request.watched_changed)
        return;
    jitsym__sites_drop();
    jitsym__request.watched_changed = false;
    if (!watched_count())
        return;

    static _Alignas(
        uint64_t) unsigned char storage[FILE_BYTES_FIXED + MOST_SITES * FILE_BYTES_A_SITE];
    struct buffer file = BUFFER_IN(storage);
    file.fixed = true;
    find_sites();
    /* The functions that hold the labels lie in the lowest pages, where nothing is ever mapped. */
    if (jitsym__write_sites_file(&file, sites, site_count, SMALLEST_PAGE) != 0)
        return;
    entry = (struct entry){.link = {.symfile_addr = file.data, .symfile_size = file.size}};
    listed = true;
    jitsym__list_extra(&entry);
}
