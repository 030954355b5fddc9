/* One line of nm's output, or of a list of ADDRESS [SIZE] NAME. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_LIST_LINE_H
#define JITSYM_GUEST_FORMATS_TEXT_LIST_LINE_H

#include "guest/formats/text/text_file.h"

#include <stdbool.h>
#include <stdint.h>

struct symbol_line {
    bool is_symbol; /* not a blank, a comment or an undefined symbol */
    uint64_t address, size;
    char type; /* nm's letter, or 0 */
    char *name;
    /* Set where the second word is all hex letters, as in "add one": the name if it is a size. */
    char *name_after_size;
    uint64_t doubtful_size;
};

/* Cuts comments and blanks off the text. Returns NULL, or what is wrong with it. */
const char *jitsym__list_line_parse(char *text, struct symbol_line *line);

/* plain.c */

/* May change the symbol. Returns the address at which it ends at the latest, or 0. */
typedef uint64_t list_line_hook(struct symbol_line *line);

/* For a format that is nm's with more. The hook may be NULL. */
int jitsym__plain_read(struct text_file *file, list_line_hook *hook);

#endif
