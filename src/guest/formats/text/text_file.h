/* A text symbol file as its lines, and the interface of the formats that read one. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_TEXT_FILE_H
#define JITSYM_GUEST_FORMATS_TEXT_TEXT_FILE_H

#include "guest/formats/list.h"
#include "guest/formats/text/words.h"

/* It is neither empty nor a comment, and has no blank at either end. */
struct text_line {
    char *text; /* the module's, so names may point into it */
    size_t number;
};

struct text_file {
    struct module *module;
    const struct logger *log;
    VECTOR(struct text_line) lines;
};

struct text_format {
    const char *name;
    /* Looks at the whole file, and changes nothing. */
    bool (*recognises)(const struct text_file *file);
    /* Adds the symbols and finishes the list. Logs every error but -ENOMEM. */
    int (*read)(struct text_file *file);
};

/* Splits the text in place. Returns 0 or -ENOMEM. */
int jitsym__text_file_split(struct text_file *file, char *text);

/* The first line that passes the test, or NULL. */
const struct text_line *jitsym__text_file_find(const struct text_file *file,
                                               bool (*test)(const char *text));

/* Logs the cause, with the line's number unless that is NULL, and returns -EINVAL. */
int jitsym__text_file_refuse(const struct text_file *file, const struct text_line *line,
                             const char *cause);

/* Adds a function, or refuses its line. With a size of 0 it reaches to the next one. */
int jitsym__text_file_add(struct text_file *file, const struct text_line *line, uint64_t address,
                          uint64_t size, const char *name);

extern const struct text_format jitsym__dolphin_format, jitsym__gnu_ld_format, jitsym__lld_format,
    jitsym__nocash_format, jitsym__ppsspp_format, jitsym__kallsyms_format, jitsym__plain_format;

#endif
