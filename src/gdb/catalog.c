#include "gdb/catalog.h"

#include "gdb/debugger.h"
#include "gdb/descriptor.h"

#include <errno.h>
#include <stdlib.h>

struct catalog {
    struct catalog *next;
    const struct block_owner *owner;
    const void *key;
    struct outline outline;
    struct entry *entry;
};

static struct catalog *catalogs;

bool jitsym__catalog_is_wanted(const struct settings *settings)
{
    return settings->flags & JITSYM_FORCE_CATALOG || jitsym__debugger_attached();
}

int jitsym__catalog_add(const struct block_owner *owner, const void *key, struct outline *outline)
{
    struct block_list list = {(const void *)outline->blocks.data,
                              BUFFER_COUNT(&outline->blocks, struct block *)};
    if (!list.count)
        return 0;
    struct catalog *catalog = malloc(sizeof *catalog);
    struct entry *entry = catalog ? jitsym__entry_new(list) : NULL;
    if (!entry) {
        free(catalog);
        return -ENOMEM;
    }
    *catalog = (struct catalog){catalogs, owner, key, *outline, entry};
    *outline = (struct outline){0};
    catalogs = catalog;

    jitsym__list_extra(entry);
    return 0;
}

void jitsym__catalogs_drop(const struct block_owner *owner, const void *key)
{
    for (struct catalog **link = &catalogs; *link;) {
        struct catalog *catalog = *link;
        if (catalog->owner != owner || (key && catalog->key != key)) {
            link = &catalog->next;
            continue;
        }
        *link = catalog->next;
        jitsym__unlist_extra(catalog->entry);
        jitsym__settle();
        jitsym__entry_free(catalog->entry);
        jitsym__outline_free(&catalog->outline);
        free(catalog);
    }
}
