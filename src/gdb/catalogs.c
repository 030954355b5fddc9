#include "gdb/catalogs.h"

#include "gdb/debugger.h"
#include "gdb/descriptor.h"

#include <errno.h>
#include <stdlib.h>

struct listed {
    struct listed *next;
    const struct block_owner *owner;
    const void *key;
    struct catalog outline;
    struct entry *entry;
};

static struct listed *catalogs;

bool jitsym__catalog_is_wanted(const struct settings *settings)
{
    return settings->flags & JITSYM_FORCE_CATALOG || jitsym__debugger_attached();
}

int jitsym__catalog_add(const struct block_owner *owner, const void *key, struct catalog *outline)
{
    struct block_list list = list_of(&outline->blocks);
    if (!list.count)
        return 0;
    struct listed *catalog = malloc(sizeof *catalog);
    struct entry *entry = catalog ? jitsym__entry_new(list) : NULL;
    if (!entry) {
        free(catalog);
        return -ENOMEM;
    }
    *catalog = (struct listed){catalogs, owner, key, *outline, entry};
    *outline = (struct catalog){0};
    catalogs = catalog;

    jitsym__list_extra(entry);
    return 0;
}

void jitsym__catalogs_drop(const struct block_owner *owner, const void *key)
{
    for (struct listed **link = &catalogs; *link;) {
        struct listed *catalog = *link;
        if (catalog->owner != owner || (key && catalog->key != key)) {
            link = &catalog->next;
            continue;
        }
        *link = catalog->next;
        jitsym__unlist_extra(catalog->entry);
        jitsym__settle();
        jitsym__entry_free(catalog->entry);
        jitsym__catalog_free(&catalog->outline);
        free(catalog);
    }
}
