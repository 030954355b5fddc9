#include "util/arena.h"

#include "util/buffer.h"
#include "util/host_memory.h"

#include <malloc.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

enum {
    /* A record's address says which slab it is in. For twice this size, glibc would call mmap. */
    SLAB_ALIGNMENT = 32 << 10,
    /* Leaves room for malloc's header of the next slab, so that no gaps lie between them. */
    SLAB_SIZE = SLAB_ALIGNMENT - 2 * sizeof(size_t),
    MOST_SPARE_SLABS = 16,
    STEP = sizeof(uint64_t), /* between the smallest sizes */
    CLASSES_PER_DOUBLING = 8,
    LARGEST_FINE_SIZE = 256
};

struct slab {
    struct slab *next, **link; /* in its list; `link` is NULL while it is full */
    struct size_class *size_class;
    void *free_slots; /* each begins with the next one's address */
    uint32_t slot_size, live_count;
    uint32_t unused; /* the offset of the slots that have never been used */
    _Alignas(uint64_t) unsigned char slots[];
};

/* Rounds the size up to that of its class. The steps double with the size, so little is wasted. */
static size_t class_of(size_t *size)
{
    size_t number = 0;
    size_t step = STEP;
    for (size_t start = 0, end = LARGEST_FINE_SIZE;; start = end, end *= 2) {
        if (*size <= end) {
            *size = align_up(*size, step);
            return number + (*size - start) / step;
        }
        number += (end - start) / step;
        step = end / CLASSES_PER_DOUBLING;
    }
}

static void list_slab(struct slab **list, struct slab *slab)
{
    slab->next = *list;
    slab->link = list;
    if (slab->next)
        slab->next->link = &slab->next;
    *list = slab;
}

static void unlist_slab(struct slab *slab)
{
    *slab->link = slab->next;
    if (slab->next)
        slab->next->link = slab->link;
    slab->link = NULL;
}

static struct slab *add_slab(struct arena *arena, struct size_class *size_class, size_t slot_size)
{
    void *memory = arena->spares;
    if (memory) {
        unlist_slab(memory);
        arena->spare_count--;
    } else if (!(memory = memalign(SLAB_ALIGNMENT, SLAB_SIZE))) {
        return NULL;
    } else if (size_class->slab_count) { /* a class's first slab may never fill */
        jitsym__host_memory_populate(memory, SLAB_SIZE);
    }
    struct slab *slab = memory;
    *slab = (struct slab){.size_class = size_class, .slot_size = slot_size, .unused = sizeof *slab};
    ASAN_POISON_MEMORY_REGION(slab->slots, SLAB_SIZE - sizeof *slab);
    size_class->slab_count++;
    list_slab(&size_class->with_room, slab);
    return slab;
}

void *jitsym__arena_allocate(struct arena *arena, size_t size)
{
    size_t slot_size = size;
    struct size_class *size_class = &arena->classes[class_of(&slot_size)];
    struct slab *slab =
        size_class->with_room ? size_class->with_room : add_slab(arena, size_class, slot_size);
    if (!slab)
        return NULL;
    void *record = slab->free_slots ? slab->free_slots : (char *)slab + slab->unused;
    ASAN_UNPOISON_MEMORY_REGION(record, align_up(size, STEP));
    if (slab->free_slots)
        memcpy(&slab->free_slots, record, sizeof(void *));
    else
        slab->unused += slot_size;
    slab->live_count++;
    if (!slab->free_slots && slab->unused + slot_size > SLAB_SIZE)
        unlist_slab(slab);
    return record;
}

/* malloc itself gives memory back only from the end of its heap. */
static void give_back(struct slab *slab)
{
    ASAN_UNPOISON_MEMORY_REGION(slab, SLAB_SIZE);
    jitsym__host_memory_discard(slab, SLAB_SIZE);
    free(slab);
}

void jitsym__arena_release(struct arena *arena, void *record)
{
    struct slab *slab = (struct slab *)((uintptr_t)record & -(uintptr_t)SLAB_ALIGNMENT);
    memcpy(record, &slab->free_slots, sizeof(void *));
    ASAN_POISON_MEMORY_REGION(record, slab->slot_size);
    slab->free_slots = record;
    if (!slab->link)
        list_slab(&slab->size_class->with_room, slab);
    if (--slab->live_count)
        return;
    unlist_slab(slab);
    slab->size_class->slab_count--;
    if (arena->spare_count == MOST_SPARE_SLABS) {
        give_back(slab);
        return;
    }
    list_slab(&arena->spares, slab);
    arena->spare_count++;
}

void jitsym__arena_free(struct arena *arena)
{
    for (struct slab *slab = arena->spares, *next; slab; slab = next) {
        next = slab->next;
        give_back(slab);
    }
    *arena = (struct arena){0};
}
