#ifndef JITSYM_GUEST_FORMATS_TEXT_PLAIN_H
#define JITSYM_GUEST_FORMATS_TEXT_PLAIN_H

#include "guest/formats/text/list_line.h"
#include "guest/formats/text/text_file.h"

/* May change the symbol. Returns the address at which it ends at the latest, or 0. */
typedef uint64_t list_line_hook(struct symbol_line *line);

/* For a format that is nm's with more. The hook may be NULL. */
int jitsym__plain_read(struct text_file *file, list_line_hook *hook);

#endif
