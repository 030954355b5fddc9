#ifndef JITSYM_GUEST_FORMATS_TEXT_ARCHITECTURE_H
#define JITSYM_GUEST_FORMATS_TEXT_ARCHITECTURE_H

#include "guest/formats/text/text_file.h"

/*
 * Sets the module's machine and the width of its addresses where the file shows them. That counts
 * for more than what the load knows, since a console may have processors of several kinds.
 */
void jitsym__architecture_learn(const struct text_file *file);

#endif
