/*
 * The .sym of the no$ emulators, which armips writes and PCSX2 reads. Among its names are markers
 * of the instruction set and of data. Code may go on after data, so they end no function.
 */
#include "guest/formats/text/ppsspp.h"

#include <errno.h>
#include <strings.h>

enum {
    DATA_MARKER_LENGTH = sizeof ".byt:" - 1,
    MOST_PADDING = 3
};

struct nocash_layout {
    struct ranges data;
    VECTOR(uint64_t) labels; /* sorted */
};

/* armips begins its files with "00000000 0", and its labels inside a function with "@@". */
static bool is_of_armips(const char *name)
{
    return strcmp(name, "0") == 0 || begins_with(name, "@@");
}

/* The number of bytes follows it. */
static bool is_data_marker(const char *name)
{
    static const char *const markers[] = {".byt:", ".wrd:", ".dbl:", ".asc:"};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        if (strncasecmp(name, markers[i], DATA_MARKER_LENGTH) == 0)
            return true;
    }
    return false;
}

static bool is_row_with_marker(const char *text)
{
    uint64_t address;
    const char *name = jitsym__words_take_hex(text, &address, 1);
    return name && (is_data_marker(name) || jitsym__words_is_among(name, ".arm .thumb .pool") ||
                    (is_of_armips(name) && (*name == '@' || !address)));
}

static bool is_nocash(const struct text_file *file)
{
    return jitsym__text_file_find(file, is_row_with_marker);
}

/* The emulators pass over every other name that begins with a dot, too. */
static bool is_nocash_marker(const char *name)
{
    return *name == '.' || is_of_armips(name);
}

static int read_nocash_layout(const struct text_file *file, struct nocash_layout *layout)
{
    FOR_EACH (line, &file->lines) {
        uint64_t address;
        uint64_t size;
        const char *name = jitsym__words_take_hex(line->text, &address, 1);
        if (name && !is_nocash_marker(name))
            vector_push(&layout->labels, address);
        else if (name && is_data_marker(name) &&
                 jitsym__words_hex(name + DATA_MARKER_LENGTH, &size) &&
                 size <= UINT64_MAX - address)
            jitsym__ranges_add(&layout->data, address, address + size);
    }
    vector_sort(&layout->labels, compare_addresses);
    return layout->labels.failed ? -ENOMEM : jitsym__ranges_finish(&layout->data);
}

/* A label names data if only data follows it. A function may begin with a word of data, too. */
static enum sym_label_kind classify_nocash_label(const void *context, struct list_item *label)
{
    const struct nocash_layout *layout = context;
    if (is_nocash_marker(label->name))
        return SYM_MARKER;
    const struct range *data = jitsym__ranges_find(&layout->data, label->address);
    size_t next = vector_first_above(&layout->labels, &label->address, compare_addresses);
    if (!data || (next < layout->labels.count && layout->labels.items[next] > data->end &&
                  layout->labels.items[next] - data->end > MOST_PADDING))
        return SYM_FUNCTION;
    label->bound = data->end;
    return SYM_DATA;
}

static int read_nocash(struct text_file *file)
{
    struct nocash_layout layout = {0};
    int error = read_nocash_layout(file, &layout);
    if (!error)
        error = jitsym__ppsspp_read(file, classify_nocash_label, &layout);
    vector_free(&layout.data);
    vector_free(&layout.labels);
    return error;
}

const struct text_format jitsym__nocash_format = {"a no$, armips or PCSX2 .sym", is_nocash,
                                                  read_nocash};
