#include "block/sources.h"

#include "util/bounds.h"
#include "util/hash.h"

#include <errno.h>

static struct source **place_of_source(const struct sources *sources, const char *name)
{
    uint64_t found = jitsym__map_get(&sources->by_name, hash_text(EMPTY_HASH, name));
    return found ? &sources->all.items[found - 1] : NULL;
}

struct source *jitsym__sources_find(const struct sources *sources, const char *name)
{
    struct source **place = place_of_source(sources, name);
    return place && *place && strcmp((*place)->name, name) == 0 ? *place : NULL;
}

static void free_one_source(struct source *source)
{
    if (source) {
        buffer_free(&source->text);
        free(source->path);
    }
    free(source);
}

/* One store swaps them, so that a debugger never meets a freed one. */
static void replace_source(struct sources *sources, struct source **place, struct source *source)
{
    struct source *old = *place;
    __atomic_store_n(place, source, __ATOMIC_SEQ_CST);
    sources->total_size += (source ? source->text.size : 0) - (old ? old->text.size : 0);
    sources->change_count++;
    free_one_source(old);
}

static struct source *new_source(const char *name, const char *text, size_t size)
{
    static uint64_t last_number;
    size_t name_size = strlen(name) + 1;
    struct source *source = calloc(1, sizeof *source + name_size);
    if (!source)
        return NULL;
    source->name = memcpy(source + 1, name, name_size);
    source->number = ++last_number;
    put_bytes(&source->text, text, size);
    if (!source->text.failed)
        return source;
    free(source);
    return NULL;
}

static struct source **add_source_place(struct sources *sources, const char *name)
{
    if (!vector_reserve(&sources->all, 1) ||
        !jitsym__map_set(&sources->by_name, hash_text(EMPTY_HASH, name), sources->all.count + 1))
        return NULL;
    sources->all.items[sources->all.count] = NULL;
    return &sources->all.items[sources->all.count++];
}

int jitsym__sources_set(struct sources *sources, const char *name, const char *text, size_t size)
{
    struct source **place = place_of_source(sources, name);
    size_t others = sources->total_size - (place && *place ? (*place)->text.size : 0);
    if (size > LIMIT_SOURCE_SIZE || others + size > LIMIT_ALL_SOURCES)
        return -E2BIG;
    struct source *source = new_source(name, text, size);
    if (source && !place)
        place = add_source_place(sources, name);
    if (!source || !place) {
        free_one_source(source);
        return -ENOMEM;
    }
    replace_source(sources, place, source);
    return 0;
}

int jitsym__sources_append(struct sources *sources, struct source *source, const char *text,
                           size_t size)
{
    if (source->text.size + size > LIMIT_SOURCE_SIZE ||
        sources->total_size + size > LIMIT_ALL_SOURCES)
        return -E2BIG;
    source->text.failed = false;
    put_bytes(&source->text, text, size);
    if (source->text.failed)
        return -ENOMEM;
    sources->total_size += size;
    sources->change_count++;
    return 0;
}

void jitsym__sources_forget(struct sources *sources, const char *name)
{
    if (!jitsym__sources_find(sources, name))
        return;
    struct source **place = place_of_source(sources, name);
    replace_source(sources, place, NULL);
    jitsym__map_remove(&sources->by_name, hash_text(EMPTY_HASH, name));
    struct source *last = vector_last(&sources->all);
    if (last) {
        *place = last;
        jitsym__map_set(&sources->by_name, hash_text(EMPTY_HASH, last->name),
                        place - sources->all.items + 1);
    }
    sources->all.count--;
    vector_trim(&sources->all);
}

void jitsym__sources_free(struct sources *sources)
{
    FOR_EACH (source, &sources->all)
        free_one_source(*source);
    vector_free(&sources->all);
    jitsym__map_free(&sources->by_name);
}
