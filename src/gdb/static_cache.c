#include "gdb/static_cache.h"

#include "gdb/list/descriptor.h"
#include "gdb/list/state.h"
#include "gdb/program_section.h"

#include <errno.h>
#include <inttypes.h>

struct static_cache {
    struct static_cache *next;
    struct range section;
    struct entry cover; /* has no file where gdb leaves no way */
    _Alignas(uint64_t) unsigned char file[BARE_FILE_SIZE];
};

/* In .text, gdb would still take the block for a part of the program's own compilation unit. */
static bool can_be_covered(const struct program_section *section)
{
    return section->follows_a_gap && strcmp(section->name, ".text") != 0;
}

int jitsym__static_cache_check(const struct block *block, const struct logger *log)
{
    for (const struct static_cache *cache = jitsym__gdb.static_caches; cache; cache = cache->next) {
        if (block->start >= cache->section.start && block->start < cache->section.end)
            return 0;
    }
    /* Most blocks follow the last one directly, and a page is in a file wholly or not at all. */
    static uint64_t last_start;
    bool follows_last = block->start > last_start && (block->start ^ last_start) < SMALLEST_PAGE;
    struct program_section section;
    if (follows_last || !jitsym__program_section_find(block->start, &section)) {
        last_start = block->start;
        return 0;
    }
    struct static_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return -ENOMEM;
    cache->section = section.range;
    cache->next = jitsym__gdb.static_caches;
    jitsym__gdb.static_caches = cache;

    if (can_be_covered(&section)) {
        cache->cover.link =
            (struct jit_code_entry){.symfile_addr = cache->file,
                                    .symfile_size = jitsym__bare_file_write(
                                        cache->file, section.range.start - 1, section.range.end)};
        jitsym__descriptor_insert(&cache->cover);
        jitsym__descriptor_announce(&cache->cover);
    } else {
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "%s at %#" PRIx64 " lies in the program's own %s, where gdb shows the array's "
                    "name for every block; give the array "
                    "__attribute__((section(\".jitcache\"), aligned(65536))), or map the cache",
                    block_name(block), block->start, *section.name ? section.name : "file");
    }
    return 0;
}

void jitsym__static_cache_drop_all(void)
{
    while (jitsym__gdb.static_caches) {
        struct static_cache *cache = jitsym__gdb.static_caches;
        jitsym__gdb.static_caches = cache->next;
        if (cache->cover.link.symfile_addr) {
            jitsym__descriptor_remove(&cache->cover);
            jitsym__descriptor_retire(&cache->cover);
        }
        free(cache);
    }
}
