#include "tool/report/profile.h"

#include "util/hash.h"

#include <inttypes.h>

enum {
    TEXTS_AT_ONCE = 1 << 16 /* bytes */
};

uint32_t find_or_add_row(struct row_table *table, uint64_t key)
{
    uint64_t number = jitsym__map_get(&table->by_key, key);
    if (number)
        return number - 1;
    append(table, (struct report_row){0});
    require_memory(table->count < NO_ROW && jitsym__map_set(&table->by_key, key, table->count));
    return table->count - 1;
}

const char *lasting_copy(struct profile *profile, const char *text, size_t length)
{
    struct buffer *texts = &profile->texts;
    if (texts->capacity - texts->size <= length)
        *texts = (struct buffer){allocate(TEXTS_AT_ONCE + length, 1),
                                 .capacity = TEXTS_AT_ONCE + length};
    char *copy = memcpy(texts->data + texts->size, text, length);
    texts->size += length + 1;
    return copy;
}

uint32_t find_or_add_function(struct profile *profile, const char *name, size_t length,
                              uint64_t identity)
{
    uint32_t index =
        find_or_add_row(&profile->functions, key_with(hash_words(name, length), identity));
    struct report_row *function = &profile->functions.items[index];
    if (!function->name)
        function->name = lasting_copy(profile, name, length);
    return index;
}

static int hottest_first(const void *left, const void *right)
{
    const struct report_row *a = *(const struct report_row *const *)left;
    const struct report_row *b = *(const struct report_row *const *)right;
    int order = compare_u64(all_samples_of(&b->tally), all_samples_of(&a->tally));
    order = order ? order : compare_u64(b->tally.host_bytes, a->tally.host_bytes);
    return order ? order : compare_u64((uintptr_t)a, (uintptr_t)b);
}

static int most_translated_first(const void *left, const void *right)
{
    int order = compare_u64((*(const struct report_row *const *)right)->tally.translations,
                            (*(const struct report_row *const *)left)->tally.translations);
    return order ? order : hottest_first(left, right);
}

row_list sort_rows(const struct row_table *table, enum row_order order, bool only_notable)
{
    row_list rows = {0};
    FOR_EACH (row, table) {
        bool is_notable =
            order == HOTTEST_FIRST ? all_samples_of(&row->tally) > 0 : row->tally.translations > 1;
        if (is_notable || !only_notable)
            append(&rows, row);
    }
    vector_sort(&rows, order == HOTTEST_FIRST ? hottest_first : most_translated_first);
    return rows;
}

static int helper_is_from(const void *caller, const void *helper)
{
    return ((const struct helper_caller *)caller)->helper >= *(const size_t *)helper;
}

const struct helper_caller *callers_of(const struct profile *profile,
                                       const struct report_row *helper, size_t *count)
{
    size_t index = helper - profile->helpers.items;
    size_t next = index + 1;
    size_t first = vector_first_above(&profile->helper_callers, &index, helper_is_from);
    *count = vector_first_above(&profile->helper_callers, &next, helper_is_from) - first;
    return *count ? &profile->helper_callers.items[first] : NULL;
}

char *place_of_row(const struct profile *profile, const struct report_row *row)
{
    const char *function = profile->functions.items[row->function].name;
    return row->function_offset ? format_text("%s+0x%" PRIx32, function, row->function_offset)
                                : format_text("%s", function);
}
