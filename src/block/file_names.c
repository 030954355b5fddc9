#include "block/file_names.h"

#include "util/gate.h"
#include "util/hash.h"

enum {
    MOST_NAMES = INT32_MAX /* as a row can number them */
};

static bool is_named(const struct file_name *name, const char *text, size_t size)
{
    return name && name->size == size && memcmp(name->text, text, size) == 0;
}

static bool make_free_number(struct file_names *names)
{
    size_t count = names->by_number.count ? names->by_number.count : 1;
    if (count == MOST_NAMES || !vector_reserve(&names->free_numbers, count))
        return false;
    jitsym__gate_shut();
    bool has_room = vector_reserve(&names->by_number, 2);
    while (has_room && names->by_number.count <= count)
        vector_push(&names->by_number, NULL);
    jitsym__gate_open();
    if (has_room)
        vector_push(&names->free_numbers, count);
    return has_room;
}

/* Of two names with one hash, only the later can be found. The other just serves its old users. */
static struct file_name *add_name(struct file_names *names, const char *text, size_t size,
                                  uint64_t hash)
{
    names->by_number.failed = names->free_numbers.failed = false;
    if (!names->free_numbers.count && !make_free_number(names))
        return NULL;
    uint32_t number = vector_last(&names->free_numbers);
    struct file_name *name = malloc(sizeof *name + size);
    if (!name || !jitsym__map_set(&names->by_hash, hash, number)) {
        free(name);
        return NULL;
    }
    static uint64_t last_serial; /* under LOCK_OUTPUTS */
    *name =
        (struct file_name){.hash = hash, .serial = ++last_serial, .number = number, .size = size};
    memcpy(name->text, text, size);
    names->free_numbers.count--;
    return names->by_number.items[number] = name;
}

struct file_name *jitsym__file_names_take(struct file_names *names, const char *text, size_t size)
{
    struct file_name *name = names->latest;
    if (!is_named(name, text, size)) {
        uint64_t hash = hash_words(text, size);
        uint64_t number = jitsym__map_get(&names->by_hash, hash);
        name = number ? names->by_number.items[number] : NULL;
        names->latest = name =
            is_named(name, text, size) ? name : add_name(names, text, size, hash);
    }
    if (name)
        name->uses++;
    return name;
}

void jitsym__file_names_remove(struct file_names *names, struct file_name *name)
{
    if (jitsym__map_get(&names->by_hash, name->hash) == name->number)
        jitsym__map_remove(&names->by_hash, name->hash);
    if (names->latest == name)
        names->latest = NULL;
    names->by_number.items[name->number] = NULL;
    vector_push(&names->free_numbers, name->number);
    free(name);
}

void jitsym__file_names_free(struct file_names *names)
{
    vector_free(&names->by_number);
    vector_free(&names->free_numbers);
    jitsym__map_free(&names->by_hash);
}
