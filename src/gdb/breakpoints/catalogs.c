#include "gdb/breakpoints/catalogs.h"

#include "gdb/list/state.h"

void jitsym__catalogs_start(struct catalogs *catalogs, const struct block_owner *owner)
{
    catalogs->owner = owner;
    catalogs->next = jitsym__gdb.catalogs;
    jitsym__gdb.catalogs = catalogs;
}

const struct catalog *jitsym__catalogs_find(const struct block *block, const struct scope *stretch)
{
    uint32_t module = block_detail(block, stretch)->module;
    const struct catalogs *catalogs = jitsym__gdb.catalogs;
    while (catalogs && catalogs->owner != block->owner)
        catalogs = catalogs->next;
    return catalogs ? range_tree_value_at(&catalogs->by_module, module) : NULL;
}

void jitsym__catalogs_stop(struct catalogs *catalogs)
{
    struct catalogs **link = &jitsym__gdb.catalogs;
    while (*link != catalogs)
        link = &(*link)->next;
    *link = catalogs->next;
}
