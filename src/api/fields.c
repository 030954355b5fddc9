#include "api/fields.h"

#include "jitsym.h"
#include "util/bounds.h"

#include <string.h>

enum {
    LARGEST_STRUCT = 4096
};

static bool is_struct_size(size_t size, size_t smallest)
{
    return size >= smallest && size <= LARGEST_STRUCT && size % sizeof(size_t) == 0;
}

/* A longer struct is from a later header: it is fine as long as it asks for nothing new. */
static bool copy_known_fields(void *out, size_t size, const char *given, size_t given_size)
{
    for (size_t i = size; i < given_size; i++) {
        if (given[i])
            return false;
    }
    if (given_size < size)
        memset(out, 0, size);
    memcpy(out, given, given_size < size ? given_size : size);
    return true;
}

int jitsym__fields_take(void *out, size_t size, size_t smallest, const void *given,
                        const char *what, const struct logger *log)
{
    size_t given_size = *(const size_t *)given;
    if (!is_struct_size(given_size, smallest))
        return INVALID(log, "%s.struct_size is %zu; set it to the struct's sizeof", what,
                       given_size);
    if (!copy_known_fields(out, size, given, given_size))
        return INVALID(log, "%s.struct_size is %zu, and sets fields that this version lacks", what,
                       given_size);
    return 0;
}

int jitsym__fields_take_element(void *out, size_t size, struct strided_array array, size_t index,
                                const struct logger *log)
{
    size_t stride = array.stride ? array.stride : array.smallest;
    if (!is_struct_size(stride, array.smallest))
        return INVALID(log, "%s is %zu; set it to the struct's sizeof", array.stride_name, stride);
    if (!copy_known_fields(out, size, (const char *)array.items + index * stride, stride))
        return INVALID(log, "%s is %zu, and %s[%zu] sets fields that this version lacks",
                       array.stride_name, stride, array.name, index);
    return 0;
}

int jitsym__fields_limit(const char *field, size_t value, size_t limit, const struct logger *log)
{
    if (value > limit)
        return LOG_FAILURE(log, -E2BIG, "%s is past the limit of %zu", field, limit);
    return 0;
}

int jitsym__fields_text(const char *field, const char *text, const struct logger *log)
{
    return jitsym__fields_limit(field, strnlen(text, LIMIT_NAME_LENGTH + 1), LIMIT_NAME_LENGTH,
                                log);
}

int jitsym__fields_array(const char *field, const void *array, const char *count_field,
                         size_t count, size_t limit, const struct logger *log)
{
    if (count && !array)
        return INVALID(log, "%s is NULL, but %s is %zu", field, count_field, count);
    return jitsym__fields_limit(count_field, count, limit, log);
}
