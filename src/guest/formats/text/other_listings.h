/* Listings that people bring and that we do not read. Each is refused by its name. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_OTHER_LISTINGS_H
#define JITSYM_GUEST_FORMATS_TEXT_OTHER_LISTINGS_H

#include "guest/formats/text/text_file.h"

/* 0 if the file is none of them. One row is enough, so they may be cut down. */
int jitsym__other_listings_refuse(const struct text_file *file);

#endif
