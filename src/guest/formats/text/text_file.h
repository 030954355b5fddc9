/* A text symbol file as its lines, and the interface of the formats that read one. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_TEXT_FILE_H
#define JITSYM_GUEST_FORMATS_TEXT_TEXT_FILE_H

#include "guest/formats/list.h"
#include "guest/formats/text/words.h"

/* Of aliases, as in an ELF file. */
enum {
    RANK_OF_LOCAL,
    RANK_OF_WEAK,
    RANK_OF_GLOBAL
};

/* It is not empty, and has no blank at either end. */
struct text_line {
    char *text; /* the module's, so names may point into it */
    size_t number;
};

struct text_file {
    struct module *module;
    const struct logger *log;
    VECTOR(struct text_line) lines;
    bool has_overlays;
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

/* Whether the line begins with #, ; or //. */
bool jitsym__text_file_is_comment(const char *text);
void jitsym__text_file_drop_comments(struct text_file *file);

/* The first line that passes the test, or NULL. */
const struct text_line *jitsym__text_file_find(const struct text_file *file,
                                               bool (*test)(const char *text));

/* Logs the cause, with the line's number unless that is NULL, and returns -EINVAL. */
int jitsym__text_file_refuse(const struct text_file *file, const struct text_line *line,
                             const char *cause);

/* Adds a function, or refuses its line. */
int jitsym__text_file_add(struct text_file *file, const struct text_line *line,
                          struct list_item item);

/* Passes over a variable that cannot be named, since no function depends on it. */
void jitsym__text_file_add_data(struct text_file *file, struct list_item item);

/* The same in a file without sections, where only data shows where the function before it ends. */
void jitsym__text_file_add_data_after_code(struct text_file *file, struct list_item item);

extern const struct text_format jitsym__assignments_format, jitsym__dolphin_format,
    jitsym__ghidra_format, jitsym__gnu_ld_format, jitsym__lld_format, jitsym__nocash_format,
    jitsym__ppsspp_format, jitsym__kallsyms_format, jitsym__plain_format;

/* machine_hints.c */

/*
 * Sets the module's machine and the width of its addresses where the file shows them. That counts
 * for more than what the load knows, since a console may have processors of several kinds.
 */
void jitsym__machine_hints_learn(const struct text_file *file);

/* other_formats.c: listings that people bring and that we do not read. Each is refused by its name.
 */

/* 0 if the file is none of them. One row is enough, so they may be cut down. */
int jitsym__other_formats_refuse(const struct text_file *file);

#endif
