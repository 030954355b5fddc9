/*
 * A growing array of one type. As with a buffer, an addition that finds no memory sets `failed`, so
 * a run of them needs one check at its end. The macros evaluate their first argument more than
 * once.
 */
#ifndef JITSYM_UTIL_VECTOR_H
#define JITSYM_UTIL_VECTOR_H

#include "util/sorted.h"

#include <stdbool.h>
#include <stdlib.h>

#define VECTOR_FIELDS(type)                                                                        \
    type *items; /* NOLINT(bugprone-macro-parentheses) */                                          \
    size_t count, capacity;                                                                        \
    bool on_heap, failed;

struct vector {
    VECTOR_FIELDS(void)
};

/* All zero is an empty vector. */
#define VECTOR(type)                                                                               \
    union {                                                                                        \
        struct vector any;                                                                         \
        struct {                                                                                   \
            VECTOR_FIELDS(type)                                                                    \
        };                                                                                         \
    }

bool jitsym__vector_grow(struct vector *vector, size_t item_size, size_t more);
bool jitsym__vector_splice(struct vector *vector, size_t item_size, size_t at, size_t removed,
                           const void *items, size_t added);
void jitsym__vector_trim(struct vector *vector, size_t item_size);

/* Starts in the caller's array, so that small jobs allocate nothing. */
#define vector_start_in(v, array)                                                                  \
    ((v)->any = (struct vector){.items = (array), .capacity = COUNT_OF(array)})

#define vector_reserve(v, more)                                                                    \
    ((v)->capacity - (v)->count >= (more) ||                                                       \
     jitsym__vector_grow(&(v)->any, sizeof *(v)->items, more))

#define vector_push(v, ...)                                                                        \
    (vector_reserve(v, 1) ? (void)((v)->items[(v)->count++] = (__VA_ARGS__)) : (void)0)

/* Puts `added` items in the place of `removed` ones. False, and no change, without memory. */
#define vector_splice(v, at, removed, new_items, added)                                            \
    jitsym__vector_splice(&(v)->any, sizeof *(v)->items, at, removed, new_items, added)

/* Gives memory back if most of the room is unused. */
#define vector_trim(v) jitsym__vector_trim(&(v)->any, sizeof *(v)->items)

#define vector_remove(v, at) ((void)vector_splice(v, at, 1, NULL, 0))
#define vector_last(v) ((v)->items[(v)->count - 1])
#define vector_free(v)                                                                             \
    ((v)->on_heap ? free((v)->any.items) : (void)0, (v)->any = (struct vector){0})

/* `item` names a new pointer to each in turn. NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH(item, v)                                                                          \
    for (__typeof__(*(v)->items) *item = (v)->items; item && item < (v)->items + (v)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define vector_sort(v, compare)                                                                    \
    ((v)->count ? qsort((v)->items, (v)->count, sizeof *(v)->items, compare) : (void)0)

/* In a sorted vector: the index of the first item above the key, and the item before it or NULL. */
#define vector_first_above(v, key, compare)                                                        \
    first_above((v)->items, (v)->count, sizeof *(v)->items, key, compare)
#define vector_last_not_above(v, key, compare)                                                     \
    ((__typeof__((v)->items))last_not_above((v)->items, (v)->count, sizeof *(v)->items, key,       \
                                            compare))

/* For items that begin with a uint64_t. */
#define vector_last_at_or_below(v, address)                                                        \
    vector_last_not_above(v, &(uint64_t){address}, compare_addresses)

#endif
