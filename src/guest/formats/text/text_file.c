#include "guest/formats/text/text_file.h"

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
        if (*text && *text != '#' && *text != ';' && !begins_with(text, "//"))
            vector_push(&file->lines, (struct text_line){text, number});
        text = next;
    }
    return file->lines.failed ? -ENOMEM : 0;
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

int jitsym__text_file_add(struct text_file *file, const struct text_line *line, uint64_t address,
                          uint64_t size, const char *name)
{
    if (!*name)
        return jitsym__text_file_refuse(file, line, "the name is missing");
    if (strlen(name) > LIMIT_NAME_LENGTH)
        return jitsym__text_file_refuse(file, line, "the name is past the limit of 65535 bytes");
    if (size > UINT64_MAX - address)
        return jitsym__text_file_refuse(file, line, "the size passes the end of the address space");
    jitsym__list_add(file->module, address, size, name, 0);
    return file->module->symbols.failed ? -ENOMEM : 0;
}
