#include "gdb/breakpoints/standin.h"

#include "block/anchor.h"
#include "gdb/breakpoints/trap_scan.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/state.h"

#include <stdlib.h>

enum {
    MOST_STANDINS = 256
};

struct standin {
    struct standin *next;
    struct block *block;
    struct entry *entry;
    bool is_brief;
};

static bool same_name_and_lines(const struct block *a, const struct block *b)
{
    if (a->row_count != b->row_count || strcmp(block_name(a), block_name(b)) != 0)
        return false;
    for (uint32_t i = 0; i < a->row_count; i++) {
        const struct row *left = &block_rows(a)[i];
        const struct row *right = &block_rows(b)[i];
        if (left->line != right->line ||
            strcmp(block_file(a, left->file), block_file(b, right->file)) != 0)
            return false;
    }
    return true;
}

static bool is_in_catalog(const struct block *block)
{
    for (uint32_t i = 0; i < block->scope_count; i++) {
        if (!block_detail(block, &block_scopes(block)[i])->module)
            return false;
    }
    return true;
}

static void free_standin(struct standin *standin)
{
    jitsym__entry_free(standin->entry);
    free(standin->block);
    free(standin);
}

static void add_standin(const struct settings *settings, const struct block *block, bool is_brief)
{
    if (is_in_catalog(block) || !jitsym__trap_scan_finds_breakpoint(block))
        return;
    size_t count = 0;
    for (const struct standin *other = jitsym__gdb.standins; other; other = other->next, count++) {
        if (same_name_and_lines(other->block, block))
            return;
    }
    if (count == MOST_STANDINS) {
        jitsym__log(&settings->log, JITSYM_LOG_INFO,
                    "no stand-in for %s, past the limit of %d: gdb may disable its breakpoints",
                    block_name(block), MOST_STANDINS);
        return;
    }

    struct standin *standin = calloc(1, sizeof *standin);
    if (!standin)
        return;
    standin->block = jitsym__anchor_copy(block);
    if (standin->block)
        standin->entry =
            jitsym__entry_new_on_anchors((struct block_list){(void *)&standin->block, 1});
    if (!standin->entry) {
        free_standin(standin);
        return;
    }
    standin->is_brief = is_brief;
    standin->next = jitsym__gdb.standins;
    jitsym__gdb.standins = standin;
    jitsym__descriptor_insert(standin->entry);
    jitsym__descriptor_announce(standin->entry);
}

void jitsym__standin_add(const struct settings *settings, const struct block *block)
{
    add_standin(settings, block, false);
}

void jitsym__standin_add_briefly(const struct settings *settings, const struct block *block)
{
    add_standin(settings, block, true);
}

static void drop(struct standin **link)
{
    struct standin *standin = *link;
    *link = standin->next;
    jitsym__descriptor_remove(standin->entry);
    jitsym__descriptor_retire(standin->entry);
    jitsym__descriptor_lift_breakpoints();
    free_standin(standin);
}

void jitsym__standin_prune(const struct block *added)
{
    for (struct standin **link = &jitsym__gdb.standins; *link;) {
        const struct standin *standin = *link;
        if (standin->is_brief ||
            !jitsym__trap_scan_count(standin->block,
                                     (const void *)(uintptr_t)standin->block->start) ||
            (added && same_name_and_lines(standin->block, added) &&
             jitsym__trap_scan_finds_breakpoint(added)))
            drop(link);
        else
            link = &(*link)->next;
    }
}

void jitsym__standin_drop_all(const struct block_owner *owner)
{
    for (struct standin **link = &jitsym__gdb.standins; *link;) {
        if ((*link)->block->owner == owner)
            drop(link);
        else
            link = &(*link)->next;
    }
}
