/* What the checks of the caller's structs share. Each call logs the field that is wrong. */
#ifndef JITSYM_API_FIELDS_H
#define JITSYM_API_FIELDS_H

#include "api/sizes.h"
#include "util/log.h"

#include <errno.h>
#include <stddef.h>

#define INVALID(log, ...) LOG_FAILURE(log, -EINVAL, __VA_ARGS__)

/*
 * Copies the caller's struct, which begins with its size, into today's version of it. That size
 * must be at least `smallest`.
 */
int jitsym__fields_take(void *out, size_t size, size_t smallest, const void *given,
                        const char *what, const struct logger *log);

/* An array whose elements may be those of an earlier or a later header. */
struct strided_array {
    const char *name, *stride_name;
    const void *items;
    size_t stride;   /* 0: `smallest` */
    size_t smallest; /* from api/sizes.h */
};

/* Copies one element into today's struct. */
int jitsym__fields_take_element(void *out, size_t size, struct strided_array array, size_t index,
                                const struct logger *log);

int jitsym__fields_limit(const char *field, size_t value, size_t limit, const struct logger *log);
int jitsym__fields_text(const char *field, const char *text, const struct logger *log);
int jitsym__fields_array(const char *field, const void *array, const char *count_field,
                         size_t count, size_t limit, const struct logger *log);

#endif
