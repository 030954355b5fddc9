#include "guest/formats/text/text_file.h"

#include "guest/formats/text/marks.h"
#include "util/bounds.h"

#include <errno.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Tables that are copied from a web page have these. */
static void replace_no_break_spaces(char *text)
{
    char *out = text;
    for (; *text; text++) {
        bool is_space = begins_with(text, "\xc2\xa0");
        *out++ = is_space ? ' ' : *text;
        text += is_space;
    }
    *out = '\0';
}

/* Files that were joined have a byte order mark at the start of each. */
static char *skip_to_first_word(char *text)
{
    while (is_blank(*text) || begins_with(text, BYTE_ORDER_MARK))
        text += is_blank(*text) ? 1 : strlen(BYTE_ORDER_MARK);
    return text;
}

int jitsym__text_file_split(struct text_file *file, char *text)
{
    replace_no_break_spaces(text);
    for (size_t number = 1; text && !file->lines.failed; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = *end ? end + (begins_with(end, "\r\n") ? 2 : 1) : NULL;
        jitsym__words_cut(text, end);
        text = skip_to_first_word(text);
        if (*text)
            vector_push(&file->lines, (struct text_line){text, number});
        text = next;
    }
    return file->lines.failed ? -ENOMEM : 0;
}

bool jitsym__text_file_is_comment(const char *text)
{
    return *text == '#' || *text == ';' || begins_with(text, "//");
}

void jitsym__text_file_drop_comments(struct text_file *file)
{
    size_t kept = 0;
    FOR_EACH (line, &file->lines) {
        if (!jitsym__text_file_is_comment(line->text))
            file->lines.items[kept++] = *line;
    }
    file->lines.count = kept;
}

const struct text_line *jitsym__text_file_find(const struct text_file *file,
                                               bool (*test)(const char *text))
{
    FOR_EACH (line, &file->lines) {
        if (test(line->text))
            return line;
    }
    return NULL;
}

int jitsym__text_file_refuse(const struct text_file *file, const struct text_line *line,
                             const char *cause)
{
    const char *path = file->module->path;
    if (line)
        return LOG_FAILURE(file->log, -EINVAL, "%s:%zu: %s", path, line->number, cause);
    return LOG_FAILURE(file->log, -EINVAL, "cannot load the symbols in %s: %s", path, cause);
}

/* NULL if nothing is wrong with it. */
static const char *fault_of_item(struct list_item item)
{
    if (!*item.name)
        return "the name is missing";
    if (strlen(item.name) > LIMIT_NAME_LENGTH)
        return "the name is past the limit of 65535 bytes";
    return item.size > UINT64_MAX - item.address ? "the size passes the end of the address space"
                                                 : NULL;
}

static void add_unless_boundary(struct module *module, struct list_item item, bool is_data)
{
    enum mark_kind mark = jitsym__marks_classify(item.name, item.size, is_data);
    item.is_mark = mark != NOT_A_MARK;
    item.size = item.is_mark ? 0 : item.size;
    if (mark == MARK_OF_NOTHING)
        jitsym__list_add_boundary(module, item.address);
    else if (is_data)
        jitsym__list_add_data(module, item);
    else
        jitsym__list_add_function(module, item);
}

int jitsym__text_file_add(struct text_file *file, const struct text_line *line,
                          struct list_item item)
{
    const char *fault = fault_of_item(item);
    if (fault)
        return jitsym__text_file_refuse(file, line, fault);
    add_unless_boundary(file->module, item, false);
    return file->module->symbols.failed ? -ENOMEM : 0;
}

void jitsym__text_file_add_data(struct text_file *file, struct list_item item)
{
    if (!fault_of_item(item))
        add_unless_boundary(file->module, item, true);
}

void jitsym__text_file_add_data_after_code(struct text_file *file, struct list_item item)
{
    jitsym__list_add_boundary(file->module, item.address);
    jitsym__text_file_add_data(file, item);
}
