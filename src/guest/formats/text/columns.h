/* A name may have blanks, so a list's further columns could pass for a part of each name. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_COLUMNS_H
#define JITSYM_GUEST_FORMATS_TEXT_COLUMNS_H

#include "guest/formats/text/text_file.h"

/* All zero at first. */
struct column_signs {
    size_t name_count, suspect_count;
    const struct text_line *first_suspect;
    bool is_certain;
    const char *previous_name;
};

/* `is_symbol` says that a linker has seen the name, so only a demangler can have given it blanks.
 */
void jitsym__columns_note(struct column_signs *signs, const struct text_line *line,
                          const char *name, bool is_symbol);

/* After the last name. Refuses a file in which they are the rule. */
int jitsym__columns_check(const struct column_signs *signs, const struct text_file *file);

#endif
