#include "util/vector.h"

enum {
    SMALLEST_COUNT = 4
};

bool jitsym__vector_grow(struct vector *vector, size_t item_size, size_t more)
{
    size_t most = SIZE_MAX / 4 / item_size;
    size_t capacity = vector->count + (more > vector->count ? more : vector->count);
    capacity = capacity > SMALLEST_COUNT ? capacity : SMALLEST_COUNT;
    void *items = more > most || vector->count > most
                      ? NULL
                      : realloc(vector->on_heap ? vector->items : NULL, capacity * item_size);
    if (!items) {
        vector->failed = true;
        return false;
    }
    if (!vector->on_heap && vector->count)
        memcpy(items, vector->items, vector->count * item_size);
    vector->items = items;
    vector->capacity = capacity;
    vector->on_heap = true;
    return true;
}

bool jitsym__vector_splice(struct vector *vector, size_t item_size, size_t at, size_t removed,
                           const void *items, size_t added)
{
    if (added > removed && vector->capacity - vector->count < added - removed &&
        !jitsym__vector_grow(vector, item_size, added - removed))
        return false;
    size_t following = vector->count - at - removed;
    char *bytes = vector->items;
    if (following && added != removed)
        memmove(bytes + (at + added) * item_size, bytes + (at + removed) * item_size,
                following * item_size);
    if (added)
        memcpy(bytes + at * item_size, items, added * item_size);
    vector->count += added - removed;
    return true;
}

void jitsym__vector_trim(struct vector *vector, size_t item_size)
{
    const size_t few_items = 64;
    if (!vector->on_heap || vector->capacity <= 4 * vector->count + few_items)
        return;
    void *items = realloc(vector->items, vector->capacity / 2 * item_size);
    if (items) {
        vector->items = items;
        vector->capacity /= 2;
    }
}
