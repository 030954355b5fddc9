#include "util/objects.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* Never freed, since any thread may be reading it. A later range takes over one that is empty. */
struct published_range {
    struct published_range *next;
    _Atomic unsigned version; /* odd while the rest changes */
    _Atomic uintptr_t start, end;
    const void *_Atomic usual_table, *_Atomic aligned_table;
};

static struct published_range *_Atomic published_ranges;

static void rewrite_range(struct published_range *published, struct range code,
                          struct unwind_tables tables)
{
    published->version++;
    published->start = code.start;
    published->end = code.end;
    published->usual_table = tables.usual;
    published->aligned_table =
        tables.at_multiples_of_four ? tables.at_multiples_of_four : tables.usual;
    published->version++;
}

struct published_range *jitsym__objects_publish(struct range code, struct unwind_tables tables)
{
    struct published_range *published = published_ranges;
    while (published && published->end)
        published = published->next;
    if (!published && (published = calloc(1, sizeof *published))) {
        published->next = published_ranges;
        published_ranges = published;
    }
    if (published)
        rewrite_range(published, code, tables);
    return published;
}

void jitsym__objects_withdraw(struct published_range *published)
{
    if (published)
        rewrite_range(published, (struct range){0}, (struct unwind_tables){0});
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE

typedef int object_finder(void *address, struct dl_find_object *found);

static object_finder *_Atomic next_finder;

/* Callers may follow the pointer to an object's link map, so every answer of ours has this one. */
static struct link_map no_file = {.l_name = (char *)"[generated code]"};

static int answer_with(struct dl_find_object *found, struct range code, const void *eh_frame_hdr)
{
    *found = (struct dl_find_object){.dlfo_map_start = (void *)(uintptr_t)code.start,
                                     .dlfo_map_end = (void *)(uintptr_t)code.end,
                                     .dlfo_link_map = &no_file,
                                     .dlfo_eh_frame = (void *)eh_frame_hdr};
    return 0;
}

struct segment_search {
    uintptr_t address;
    struct dl_find_object *found;
};

static int search_segments(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    const struct segment_search *search = data;
    struct range code = {0};
    const void *eh_frame_hdr = NULL;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz)
            code = (struct range){start, start + segment->p_memsz};
        if (segment->p_type == DLFO_EH_SEGMENT_TYPE)
            eh_frame_hdr = (const void *)start;
    }
    return code.end && answer_with(search->found, code, eh_frame_hdr) == 0;
}

static int find_object(void *address, struct dl_find_object *found)
{
    for (const struct published_range *each = published_ranges; each; each = each->next) {
        unsigned version = each->version;
        const struct range code = {each->start, each->end};
        const void *eh_frame_hdr = (uintptr_t)address % 4 ? each->usual_table : each->aligned_table;
        /* One that is changing has no frame on any stack, so there is no need to wait for it. */
        if (code.start <= (uintptr_t)address && (uintptr_t)address < code.end && version % 2 == 0 &&
            version == each->version)
            return answer_with(found, code, eh_frame_hdr);
    }
    if (next_finder)
        return next_finder(address, found);
    /* Another library's constructor throws before ours has run, or a static link has dropped
     * glibc's. */
    struct segment_search search = {(uintptr_t)address, found};
    return dl_iterate_phdr(search_segments, &search) ? 0 : -1;
}

#if DLFO_STRUCT_HAS_EH_COUNT /* ARM, which unwinds by tables of another kind and has no regions */
#define shared_finder _dl_find_object
#else
/* Weak, since a static program has glibc's in the same link. */
extern object_finder shared_finder __asm__("_dl_find_object")
    __attribute__((weak, visibility("default"), alias("find_object")));
#endif

/* Not at the first question, which may come from a signal handler. */
__attribute__((constructor)) static void choose_next_finder(void)
{
    object_finder *next = (object_finder *)dlsym(RTLD_NEXT, "_dl_find_object");
    object_finder *volatile first = shared_finder;
    dlerror(); /* our miss is not the program's */
    next_finder = next || first == find_object ? next : first;
}

const struct link_map *jitsym__objects_find_file(uint64_t address, struct range *extent)
{
    struct dl_find_object found;
    /* A second copy of the library may answer for a region. */
    if (!next_finder || next_finder((void *)(uintptr_t)address, &found) != 0 ||
        strcmp(found.dlfo_link_map->l_name, no_file.l_name) == 0)
        return NULL;
    *extent = (struct range){(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end};
    return found.dlfo_link_map;
}

#else

const struct link_map *jitsym__objects_find_file(uint64_t address, struct range *extent)
{
    (void)address;
    (void)extent;
    return NULL;
}

#endif
