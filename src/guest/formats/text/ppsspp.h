#ifndef JITSYM_GUEST_FORMATS_TEXT_PPSSPP_H
#define JITSYM_GUEST_FORMATS_TEXT_PPSSPP_H

#include "guest/formats/text/text_file.h"

enum sym_label_kind {
    SYM_FUNCTION,
    SYM_DATA,
    SYM_MARKER
};

/* Gets a row's address and the rest of its line, and may set the label's bound. */
typedef enum sym_label_kind sym_label_classifier(const void *context, struct list_item *label);

/* For a format that is PPSSPP's with more. Without a classifier, every row is a function. */
int jitsym__ppsspp_read(struct text_file *file, sym_label_classifier *classify,
                        const void *context);

#endif
