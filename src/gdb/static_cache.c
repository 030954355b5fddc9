#include "gdb/static_cache.h"

#include "elf/debugger_file.h"
#include "gdb/descriptor.h"
#include "gdb/program_section.h"

#include <errno.h>
#include <inttypes.h>

struct static_cache {
    struct static_cache *next;
    struct range section;
    struct entry cover; /* has no file where gdb leaves no way */
    _Alignas(uint64_t) unsigned char file[768];
};

static struct static_cache *caches;

/* In .text, gdb would still take the block for a part of the program's own compilation unit. */
static bool can_be_covered(const struct program_section *section)
{
    return section->follows_a_gap && strcmp(section->name, ".text") != 0;
}

int jitsym__static_cache_check(const struct block *block, const struct logger *log)
{
    for (const struct static_cache *cache = caches; cache; cache = cache->next) {
        if (block->start >= cache->section.start && block->start < cache->section.end)
            return 0;
    }
    struct program_section section;
    if (!jitsym__find_program_section(block->start, &section))
        return 0;
    struct static_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return -ENOMEM;
    cache->section = section.range;
    cache->next = caches;
    caches = cache;

    struct buffer file = BUFFER_IN(cache->file);
    file.fixed = true;
    if (can_be_covered(&section) &&
        jitsym__write_cover_file(&file, section.range.start - 1, section.range.end) == 0) {
        cache->cover.link =
            (struct jit_code_entry){.symfile_addr = file.data, .symfile_size = file.size};
        jitsym__list_extra(&cache->cover);
    } else {
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "%s at %#" PRIx64 " lies in the program's own %s, where gdb shows the array's "
                    "name for every block; give the array "
                    "__attribute__((section(\".jitcache\"), aligned(4096))), or map the cache",
                    block_name(block), block->start, *section.name ? section.name : "file");
    }
    return 0;
}

void jitsym__static_caches_drop(void)
{
    while (caches) {
        struct static_cache *cache = caches;
        caches = cache->next;
        if (cache->cover.link.symfile_addr)
            jitsym__unlist_extra(&cache->cover);
        free(cache);
    }
}
