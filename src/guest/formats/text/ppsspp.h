#ifndef JITSYM_GUEST_FORMATS_TEXT_PPSSPP_H
#define JITSYM_GUEST_FORMATS_TEXT_PPSSPP_H

#include "guest/formats/text/text_file.h"

/* Reads lines of ADDRESS NAME[,SIZE], without the names that `is_marker` picks, if it is not NULL.
 */
int jitsym__ppsspp_read(struct text_file *file, bool (*is_marker)(const char *name));

#endif
